"""PyTorch's gradients, streams, graphs and ranks."""

import contextlib
import copy
import runpy
import shutil
import sys

import pytest
from support.frameworks import eager_and_compiled, require
from support.package import environment, opgen, ops, output_of
from support.paths import ROOT, SKIPPED, needs_nvcc, run

torch = pytest.importorskip("torch")


@pytest.fixture
def cuda():
    require("torch", "gpu")
    return "cuda"


@pytest.fixture(params=["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def device(request):
    return "cpu" if request.param == "cpu" else request.getfixturevalue("cuda")


def test_a_gradient_is_never_lost_silently(device):
    x, w = torch.ones(2, device=device), torch.nn.Parameter(torch.ones(2, device=device))
    for call in (lambda: ops.add(x, w), lambda: ops.neg(x, out=w), lambda: ops.neg([x, 2 * w])):
        with pytest.raises(RuntimeError, match="'[xy]' requires a gradient.*no_grad"):
            call()
    with pytest.raises(TypeError, match="'beta' must be a number, not Tensor"):
        ops.ema(x, x + 1, w[0])
    for gradients_off in (torch.no_grad, torch.inference_mode):
        with gradients_off():
            assert ops.add(x, w).tolist() == [2, 2]


def test_autograd_notices_a_write_to_a_saved_tensor():
    x, w = torch.ones(2), torch.ones(2, requires_grad=True)
    loss = (x * w).sum()
    ops.neg(x, out=x)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_tensors_whose_memory_is_not_their_value_are_resolved_or_refused():
    if torch.__version__ >= "2.7":
        assert ops.copy(torch.tensor([1j]).conj().imag).tolist() == [-1]
    with pytest.raises(TypeError, match="copy: 'x' cannot be passed through DLPack"):
        ops.copy(torch.ones(2).to_sparse())


def test_a_pytorch_from_before_the_c_exchange_api(device):
    code = f"""
        torch.Tensor.__dlpack_c_exchange_api__ = None
        print(ops.neg(torch.ones(2, device="{device}")).tolist())
    """
    assert output_of("import torch", code) == "[-1.0, -1.0]\n"


@pytest.mark.gpu
def test_arrays_on_two_devices_are_refused(cuda):
    with pytest.raises(ValueError, match="add: 'y' is on the CPU, and the queue is on GPU 0"):
        ops.add(torch.ones(2, device=cuda), torch.ones(2))


@pytest.mark.gpu
def test_only_pytorchs_own_streams_are_taken_to_last(cuda):
    own = torch.cuda.Stream()
    framework = opgen._frameworks.framework_of(torch.Tensor)
    for stream in (own, torch.cuda.ExternalStream(own.cuda_stream)):
        with torch.cuda.stream(stream):
            assert framework.keeps_stream(0) == (stream is own)


@pytest.mark.gpu
def test_a_side_stream(cuda):
    x = torch.zeros(2**20, device=cuda)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        for value in (1, 2, 3):  # the first round also waits for kernels to load
            torch.cuda._sleep(40_000_000)
            assert ops.sum(x.fill_(value)).item() == value * 2**20


@pytest.mark.gpu
@pytest.mark.parametrize(
    "use", ["context.set_context()", "torch.cuda.set_stream(context.Stream())"]
)
def test_a_green_context(cuda, use):
    pytest.importorskip("torch.cuda.green_contexts")
    code = f"""
        x = torch.zeros(2**20, device="cuda")
        sums = [ops.sum(x).item()]
        context = torch.cuda.green_contexts.GreenContext.create(num_sms=16, device_id=0)
        {use}
        for value in (1, 2, 3):
            torch.cuda._sleep(40_000_000)
            sums += [ops.sum(x.fill_(value)).item(), ops.cumsum(x)[-1].item()]
        assert ops.softmax(x.view(4, -1)).eq(2**-18).all()  # whose clusters may find no room
        print([total / 2**20 for total in sums])
    """
    assert (
        output_of("import torch.cuda.green_contexts", code)
        == f"{[0.0, 1.0, 1.0, 2.0, 2.0, 3.0, 3.0]}\n"
    )


@pytest.mark.gpu
def test_capture_in_a_graph(cuda):
    x, graph = torch.zeros(2**20, dtype=torch.float64, device=cuda), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph, stream=torch.cuda.Stream(priority=-1)):  # new to opgen
        running = ops.cumsum(ops.add(x, x))
        top, total = ops.amax(running), ops.sum([x, x[:5]])
    for value in (1, 2, 3):
        x.fill_(value)
        graph.replay()
        assert torch.equal(running, (2 * x).cumsum(0))
        assert (top, *total) == (value * 2**21, value * 2**20, value * 5)


def test_a_require_is_a_value_error_once(device):
    x, k = torch.ones(3, device=device), torch.tensor([3], device=device)
    for take in eager_and_compiled(torch, lambda: ops.take(x, k), fullgraph=True):
        with pytest.raises(ValueError, match="take: an index"):
            take()
            opgen.sync()
        opgen.sync()


@pytest.mark.gpu
def test_a_require_fails_in_the_replay_of_a_graph(cuda):
    x, k, graph = torch.ones(3, device=cuda), torch.tensor([0], device=cuda), torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        ops.take(x, k)
    for index in (0, 3, 1, -4, 2):
        k.fill_(index)
        graph.replay()
        with (
            contextlib.nullcontext() if 0 <= index < 3 else pytest.raises(ValueError, match="take")
        ):
            opgen.sync()


def test_batched_adamw_trains_as_pytorchs_does(device):
    torch.manual_seed(0)
    layers = [torch.nn.Linear(8, 300), torch.nn.Tanh(), torch.nn.Linear(300, 1)]
    ours = torch.nn.Sequential(*layers).to(device)
    theirs, x = copy.deepcopy(ours), torch.randn(64, 8, device=device)
    optimiser = torch.optim.AdamW(theirs.parameters(), 3e-3, (0.9, 0.999), 1e-8, 0.1)
    w = list(ours.parameters())
    m, v = ([torch.zeros_like(p) for p in w] for _ in range(2))
    losses = []
    for t in range(1, 51):
        for model in (theirs, ours):
            model.zero_grad()
            losses.append((model(x) - x[:, :1].sin()).square().mean())
            losses[-1].backward()
        optimiser.step()
        with torch.no_grad():
            g = [p.grad for p in w]
            ops.adamw(w, m, v, g, 3e-3, 0.9, 0.999, 1e-8, 0.1, 1 - 0.9**t, 1 - 0.999**t)
    assert losses[-1] < losses[0] / 3
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict(), rtol=1e-4, atol=1e-5)


@pytest.mark.toolchain
@needs_nvcc
def test_the_example_of_a_kernel_of_ones_own(tmp_path):
    command = [sys.executable, ROOT / "examples/python/own_kernel.py"]
    result = run(*command, env=environment(tmp_path), check=False)
    if result.returncode == SKIPPED:
        pytest.skip(result.stdout.strip())
    assert (result.returncode, result.stdout.count("correct")) == (0, 4), result.stderr
    if not shutil.which("compute-sanitizer"):
        pytest.skip("it passed, but there is no compute-sanitizer to run it under")
    checked = run(
        "compute-sanitizer", "--report-api-errors=no", *command, env=environment(tmp_path)
    )
    assert "SUMMARY: 0 errors" in checked.stdout


def train_in_one_process(script):
    example = runpy.run_path(script)
    model, x, y = example["make_problem"]("cpu")
    optimiser = torch.optim.SGD(model.parameters(), example["LEARNING_RATE"], example["MOMENTUM"])
    norms = []
    for _ in range(example["STEPS"]):
        model.zero_grad()
        ((model(x) - y).square().sum() / len(x)).backward()
        norms.append(torch.nn.utils.clip_grad_norm_(model.parameters(), example["LIMIT"]))
        optimiser.step()
    assert norms[0] > example["LIMIT"]
    return model.state_dict(), torch.stack(norms)


@pytest.mark.toolchain
@pytest.mark.parametrize("ranks", [2, pytest.param(1, marks=pytest.mark.gpu)])
def test_ranks_train_as_one_process_does(tmp_path, ranks, request):
    if ranks == 1:  # which is there for NCCL, on a machine with one GPU
        request.getfixturevalue("cuda")
    torchrun = [sys.executable, "-m", "torch.distributed.run", f"--nproc-per-node={ranks}"]
    torchrun += ["--standalone", "--local-addr=127.0.0.1"]
    loopback = {"GLOO_SOCKET_IFNAME": "lo", "NCCL_SOCKET_IFNAME": "lo"}
    script, saved = ROOT / "examples/python/data_parallel.py", tmp_path / "result"
    output = run(*torchrun, script, saved, env=environment(tmp_path) | loopback).stdout
    assert ("nccl:" if torch.cuda.device_count() >= ranks else "gloo:") in output
    torch.testing.assert_close(torch.load(saved, "cpu"), train_in_one_process(script))
