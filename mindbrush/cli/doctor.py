"""`mindbrush doctor`."""

import typer

from .options import Json, Verbose


def doctor(as_json: Json = False, verbose: Verbose = False) -> None:
    """Try the configured model, sources and generator, and say how to fix each."""
    import asyncio

    from ..jobs.doctor import check_all
    from .terminal import json_text, show, terminal_host

    with terminal_host() as host:
        checks = asyncio.run(check_all(host))
    if as_json:
        show(json_text({"checks": [check.model_dump() for check in checks]}))
    else:
        for check in checks:
            status = "ok  " if check.ok else "FAIL"
            show(f"{status} {check.part}: {check.detail}")
    if not all(check.ok for check in checks):
        raise typer.Exit(1)
