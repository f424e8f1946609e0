"""What is compared: each setting of the ablation, with each language model and each generator."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..batch.orders import Plan
from ..errors import InputError
from ..output.files import safe_name
from ..state import Choices, ModelChoice

# The first four are the paper's, so they leave out all that this pack adds.
SETTINGS: dict[str, tuple[str, dict[str, Any]]] = {
    "baseline": ("plain", {}),
    "reasoning": ("paper", {"search": "off"}),
    "search": ("paper", {"reasoning": "off"}),
    "both": ("paper", {}),
    "verify": ("full", {}),
}


@dataclass(frozen=True)
class Variant:
    name: str
    plan: Plan

    @property
    def folder(self) -> str:
        return safe_name(self.name.replace(", ", "+").replace(":", "-").replace("/", "-"))


def variants(
    plan: Plan, settings: Sequence[str], models: Sequence[ModelChoice], generators: Sequence[tuple[str, str]]
) -> list[Variant]:
    """Every combination, each with the seed and the drawing options of `plan`."""
    settings = list(SETTINGS) if "all" in settings else settings
    if unknown := [setting for setting in settings if setting not in SETTINGS]:
        raise InputError(f'There is no setting "{unknown[0]}". Choose from: {", ".join(SETTINGS)}, all.')
    found = {}
    for (generator, image_model), model, setting in itertools.product(generators, models, settings):
        method, switches = SETTINGS[setting]
        thinker = ModelChoice() if method == "plain" else model
        parts = setting, _spelt(thinker.provider, thinker.model), _spelt(generator, image_model)
        repairs = plan.recipe.repairs if method == "full" else 0
        found[", ".join(filter(None, parts))] = plan.replace(
            recipe=plan.recipe.replace(method=method, repairs=repairs),
            choices=Choices(llm=thinker, **switches),
            generator=generator,
            image_model=image_model,
        )
    return [Variant(name, own) for name, own in found.items()]


def _spelt(name: str, model: str) -> str:
    return f"{name}:{model}" if model else name.removeprefix("default")
