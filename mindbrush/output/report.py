"""The state as one HTML file that needs nothing else and runs nothing."""

from pathlib import Path

from .. import summary
from ..state import State


def html_report(state: State) -> str:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent), autoescape=True, undefined=jinja2.StrictUndefined
    )
    return environment.get_template("report.html").render(
        state=state, cost=summary.cost_line(state), marks=summary.MARKS
    )
