import json

import pytest

from mindbrush.errors import InputError, ModelError
from mindbrush.weights import language_models
from mindbrush.weights.hub import check_shareable


@pytest.mark.parametrize(
    ("device", "gpu", "ram", "size", "expected_device"),
    [
        ("cuda:0", 25.4, 32, "8B", "cuda:0"),
        ("cuda:0", 12.6, 32, "4B", "cuda:0"),
        ("cuda:0", 8.4, 8, "2B", "cuda:0"),
        ("cuda:0", 4.2, 32, "2B", "cpu"),
        ("cuda:0", 4.2, 8, "500M", "cuda:0"),
        ("cpu", 0, 256, "2B", "cpu"),
        ("cpu", 0, 4, "500M", "cpu"),
    ],
)
def test_the_best_model_that_fits_comes_first_and_the_smallest_last(device, gpu, ram, size, expected_device):
    options = language_models.fitting(device, gpu, ram)
    best, best_device = options[0]
    smallest, _ = options[-1]
    assert f"-{size}-" in best.name
    assert best_device == expected_device
    assert "SmolVLM" in smallest.name


def test_a_half_downloaded_or_pickled_model_is_not_taken(tmp_path):
    for name in ("config.json", "tokenizer.json", "pytorch_model.bin", "a.safetensors"):
        (tmp_path / name).touch()
    with pytest.raises(ModelError, match="Pickles are never loaded"):
        language_models.download(str(tmp_path))
    index = {"weight_map": {"x": "a.safetensors", "y": "b.safetensors"}}
    (tmp_path / "model.safetensors.index.json").write_text(json.dumps(index))
    assert language_models.on_disk(str(tmp_path)) is None
    (tmp_path / "b.safetensors").touch()
    assert language_models.on_disk(str(tmp_path)) == tmp_path


@pytest.mark.parametrize("name", ["/etc", "../models", "C:\\models", "~/x", "mindbrush/llm", "http://host/a"])
def test_a_workflow_cannot_name_a_folder(name):
    with pytest.raises(InputError):
        check_shareable(name, "")
