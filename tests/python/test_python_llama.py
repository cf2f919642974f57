"""The example that trains a model. It compares its losses with plain PyTorch's itself."""

import sys

import pytest
from support.effort import exhaustive
from support.package import environment
from support.paths import BUILD, ROOT, run
from support.tensors import on_each_device, usable

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
pytestmark = pytest.mark.toolchain


def assert_it_learns(device, *arguments):
    hidden = {"CUDA_VISIBLE_DEVICES": ""} if usable(device) == "cpu" else {}
    command = [sys.executable, ROOT / "examples/python/llama.py", *arguments]
    lines = run(*command, env=environment(BUILD / "cache") | hidden).stdout.splitlines()
    plain, generated = ([float(word) for word in line.split()[1:]] for line in lines[-2:])
    assert generated == pytest.approx(plain, rel=1e-3) and generated[-1] < generated[0] - 0.2


@on_each_device
def test_from_random_weights(device):
    assert_it_learns(device)


@exhaustive
def test_from_a_published_model():
    pytest.importorskip("safetensors")
    try:
        pytest.importorskip("huggingface_hub").hf_hub_download(MODEL, "model.safetensors")
    except OSError as error:
        pytest.skip(f"{MODEL} cannot be downloaded: {error}")
    assert_it_learns("cpu", MODEL)
