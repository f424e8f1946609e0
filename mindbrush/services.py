"""The live things that a stage works with. They last for one run and never enter the state."""

import functools
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, Concatenate, ParamSpec

from .cache import Cache
from .host import Host, Journal
from .llm import LanguageModel, open_model, provider_of
from .net.client import Web
from .settings import Settings
from .state import ModelChoice, State

P = ParamSpec("P")


class Services:
    """Use as `async with Services(...) as services`."""

    def __init__(self, settings: Settings, llm: ModelChoice | None = None, host: Host | None = None) -> None:
        self.settings = settings
        self.host = host or Host()
        self.journal = Journal()
        self.web = Web(settings)
        self.cache = Cache(settings)
        self._choice = llm or ModelChoice()
        self._models: dict[ModelChoice, LanguageModel] = {}

    def use_model(self, choice: ModelChoice) -> None:
        self._choice = choice

    @property
    def llm(self) -> LanguageModel:
        """Opened on first use, so that a stage with nothing to do needs no model and no key."""
        if self._choice not in self._models:
            self._models[self._choice] = open_model(self._choice, self.settings, self.host, self.journal, self.cache)
        return self._models[self._choice]

    @property
    def llm_is_local(self) -> bool:
        """Whether the model may hold this machine's GPU, and can be made to let go of it."""
        return provider_of(self._choice, self.settings) in ("embedded", "ollama")

    async def __aenter__(self) -> "Services":
        return self

    async def __aexit__(self, *_: object) -> None:
        self.cache.close()
        await self.web.close()


def stage(
    work: Callable[Concatenate[State, Services, P], Awaitable[State]],
) -> Callable[Concatenate[State, Services, P], Coroutine[Any, Any, State]]:
    """Make a stage: what its model and sources noted in the journal ends up in the state that it returns."""

    @functools.wraps(work)
    async def run(state: State, services: Services, /, *args: P.args, **kwargs: P.kwargs) -> State:
        services.journal.stage = work.__name__
        services.cache.refresh = state.choices.search_options.refresh
        return services.journal.hand_over(await work(state, services, *args, **kwargs))

    return run
