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
SHAPES = {"circle": 90, "square": 4, "triangle": 3, "hexagon": 6}
EXPECTED = {"true": "pass", "wrong colour": "fail", "wrong shape": "fail"}


def drawn(colour: str, shape: str, dice: random.Random) -> Picture:
    image = Image.new("RGB", (512, 512), dice.choice(["white", "lightgrey"]))
    place = (dice.randint(200, 312), dice.randint(200, 312), dice.randint(90, 180))
    ImageDraw.Draw(image).regular_polygon(place, SHAPES[shape], fill=colour)
    return Picture.from_image(image)


async def measure() -> None:
    dice, right, started = random.Random(0), Counter[str](), time.perf_counter()
    cases = list(itertools.product(COLOURS, SHAPES))
    async with Services(Settings.load().replace(cache_mb=0)) as services:
        for colour, shape in cases:
            other_colour = dice.choice([other for other in COLOURS if other != colour])
            other_shape = dice.choice([other for other in SHAPES if other != shape])
            things = (f"{colour} {shape}", f"{other_colour} {shape}", f"{colour} {other_shape}")
            order = dice.sample(list(zip(EXPECTED, things, strict=True)), 3)
            claims = tuple(
                Claim(id=f"K{n}", kind="other", text=f"There is a {thing}.") for n, (_, thing) in enumerate(order, 1)
            )
            state = State.start("a shape").replace(
                checklist=claims, brief=Brief(prompt="", plain_prompt="", mode="generate")
            )
            state = await verify(state, services, [drawn(colour, shape, dice)], RepairLimits(repairs_left=0))
            assert state.attempts[0].verdicts, state.warnings
            for (kind, _), verdict in zip(order, state.attempts[0].verdicts, strict=True):
                right[kind] += verdict.result == EXPECTED[kind]
        total = len(cases) * len(EXPECTED)
        print(f"{state.trace[-1].name}: {right.total()} of {total} claims right ({right.total() / total:.0%})")
    for kind in EXPECTED:
        print(f"{kind}: {right[kind]} of {len(cases)}")
    print(f"{(time.perf_counter() - started) / total:.1f} s a claim")


if __name__ == "__main__":
    asyncio.run(measure())
