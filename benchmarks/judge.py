"""How often the judge is right about colour and shape: python -m benchmarks.judge.

It uses the language model of your settings. Each of 24 drawn pictures gets a true claim, one with a wrong colour and
one with a wrong shape, through the Verify stage.
"""

import asyncio
import itertools
import random
import time
from collections import Counter

from PIL import Image, ImageDraw

from mindbrush.pictures import Picture
from mindbrush.services import Services
from mindbrush.settings import Settings
from mindbrush.stages.repair import RepairLimits
from mindbrush.stages.verify import verify
from mindbrush.state import Brief, Claim, State

COLOURS = ["red", "green", "blue", "yellow", "purple", "black"]
SIDES = {"circle": 90, "square": 4, "triangle": 3, "hexagon": 6}
EXPECTED = {"true": "pass", "wrong colour": "fail", "wrong shape": "fail"}


def draw(colour: str, shape: str, rng: random.Random) -> Picture:
    image = Image.new("RGB", (512, 512), rng.choice(["white", "lightgrey"]))
    centre = (rng.randint(200, 312), rng.randint(200, 312))
    radius = rng.randint(90, 180)
    ImageDraw.Draw(image).regular_polygon((*centre, radius), SIDES[shape], fill=colour)
    return Picture.from_image(image)


def shuffled_claims(colour: str, shape: str, rng: random.Random) -> dict[str, Claim]:
    """Return a claim for each kind in `EXPECTED`."""
    other_colour = rng.choice([other for other in COLOURS if other != colour])
    other_shape = rng.choice([other for other in SIDES if other != shape])
    things = {
        "true": f"{colour} {shape}",
        "wrong colour": f"{other_colour} {shape}",
        "wrong shape": f"{colour} {other_shape}",
    }
    claims = {}
    for number, kind in enumerate(rng.sample(list(things), len(things)), 1):
        claims[kind] = Claim(id=f"K{number}", kind="other", text=f"There is a {things[kind]}.")
    return claims


async def measure() -> None:
    rng = random.Random(0)
    right = Counter[str]()
    started = time.perf_counter()
    cases = list(itertools.product(COLOURS, SIDES))
    brief = Brief(prompt="", plain_prompt="", mode="generate")
    async with Services(Settings.load().replace(cache_mb=0)) as services:
        for colour, shape in cases:
            claims = shuffled_claims(colour, shape, rng)
            state = State.start("a shape").replace(checklist=tuple(claims.values()), brief=brief)
            state = await verify(state, services, [draw(colour, shape, rng)], RepairLimits(repairs_left=0))
            verdicts = state.attempts[0].verdicts
            assert verdicts, state.warnings
            for kind, verdict in zip(claims, verdicts, strict=True):
                if verdict.result == EXPECTED[kind]:
                    right[kind] += 1
        total = len(cases) * len(EXPECTED)
        print(f"{state.trace[-1].name}: {right.total()} of {total} claims right ({right.total() / total:.0%})")
    for kind in EXPECTED:
        print(f"{kind}: {right[kind]} of {len(cases)}")
    print(f"{(time.perf_counter() - started) / total:.1f} s a claim")


if __name__ == "__main__":
    asyncio.run(measure())
