"""The thinking stages in the order of the default workflow."""

from .host import Host
from .llm import release_models
from .services import Services
from .settings import Settings
from .stages import intent, reason, review, search
from .state import State


async def think(state: State, settings: Settings, host: Host | None = None) -> State:
    """From a request to its brief."""
    try:
        async with Services(settings, state.choices.llm, host) as services:
            state = await intent(state, services)
            state = await reason(state, services, "before search")
            state = await search(state, services)
            state = await reason(state, services, "after search")
            return await review(state, services)
    finally:
        await release_models()
