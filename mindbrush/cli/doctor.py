"""`mindbrush doctor`."""

import json

import typer

from .options import Json, Verbose


def doctor(as_json: Json = False, verbose: Verbose = False) -> None:
    """Try the configured model, sources and generator, and say how to mend each."""
    import asyncio

    from ..jobs.doctor import check_all
    from .terminal import show, terminal_host

    with terminal_host() as host:
        checks = asyncio.run(check_all(host))
    if as_json:
        show(json.dumps({"checks": [check.model_dump() for check in checks]}, ensure_ascii=False, indent=2))
    else:
        show("\n".join(f"{'ok  ' if check.ok else 'FAIL'} {check.part}: {check.detail}" for check in checks))
    if not all(check.ok for check in checks):
        raise typer.Exit(1)
