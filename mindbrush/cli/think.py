"""`mindbrush think`."""

from .options import Images, Json, Layout, LayoutChoice, Reasoning, Request, Search, Switch, Verbose


def think(
    request: Request,
    image: Images = None,
    search: Search = Switch.auto,
    reasoning: Reasoning = Switch.auto,
    layout: Layout = LayoutChoice.auto,
    as_json: Json = False,
    verbose: Verbose = False,
) -> None:
    """Find what a request leaves unknown, research it, and print the master prompt."""
    from .. import api
    from ..output import summary
    from .terminal import show, terminal_host

    with terminal_host() as host:
        state = api.think(
            request, image or (), search=search.value, reasoning=reasoning.value, layout=layout.value, host=host
        )
    text = state.to_json() if as_json else summary.full_text(state)
    show(text, state.warnings)
