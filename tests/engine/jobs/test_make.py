"""When a picture's job must take turns on the GPU."""

import pytest

from mindbrush.generators import open_generator
from mindbrush.jobs.gpu import GpuScheduler
from mindbrush.jobs.make import PictureMaker
from mindbrush.jobs.recipe import Recipe
from mindbrush.services import Services
from mindbrush.settings import Settings
from mindbrush.state import State


@pytest.mark.parametrize(
    ("llm", "generator_name", "expected"),
    [
        ("embedded", "diffusers", True),
        ("ollama", "comfyui", True),
        ("embedded", "openai", False),
        ("embedded", "layout", False),
        ("openai", "diffusers", False),
    ],
)
def test_the_gpu_is_shared_only_if_both_models_run_on_this_machine(llm, generator_name, expected):
    generator = open_generator(generator_name, Services(Settings(llm=llm)))
    maker = PictureMaker(generator, Recipe(), GpuScheduler(), save=print)
    assert maker._shares_gpu(State.start("a cat")) is expected
