"""The pack's socket types, and the inputs that several nodes have."""

from collections.abc import Collection
from typing import TypeVar

from comfy_api.latest import io

from ..mindbrush.errors import InputError

T = TypeVar("T", bound=str)

CATEGORY = "Mind-Brush"
PICTURE_SOCKETS = (1, 2, 3)

StateType = io.Custom("MINDBRUSH_STATE")
ModelType = io.Custom("MINDBRUSH_LLM")


def state_input() -> io.Input:
    return StateType.Input("state", tooltip="The request and all that the earlier stages found.")


def state_output() -> io.Output:
    return StateType.Output(display_name="state", tooltip="The state, for the next stage.")


def model_override() -> io.Input:
    return ModelType.Input("llm", optional=True, tooltip="Another language model for this stage alone.")


def require_choice(name: str, value: T, options: Collection[str]) -> T:
    """Check a dropdown's value. The oldest ComfyUI does not check those that come through its API."""
    if value not in options:
        raise InputError(f'"{value}" is no choice for {name}. Choose one of: {", ".join(options)}.')
    return value
