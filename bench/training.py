"""Times forward and backward passes in bf16, small calls and a training step, beside peers."""

import functools
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import llama
import opgen
import torch
from liger_kernel.ops.cross_entropy import LigerCrossEntropyFunction
from liger_kernel.ops.fused_add_rms_norm import LigerFusedAddRMSNormFunction
from liger_kernel.ops.layer_norm import LigerLayerNormFunction
from liger_kernel.ops.rms_norm import LigerRMSNormFunction
from liger_kernel.ops.rope import LigerRopeFunction
from liger_kernel.ops.swiglu import LigerSiLUMulFunction
from torch.nn import functional

from .scoreboard.timing import Contender, copies, race

Call = Callable[..., Any]
ROOT = Path(__file__).parents[1]
ELEMENTS, EPS = 2**27, 1e-5
SMOL_LM = llama.Config(49_152, 576, 1536, 30, 9, 3)
SEQUENCES, LENGTH = 8, 1024


@dataclass
class Layer:
    lengths: tuple[int, ...]
    wholes: int  # among its inputs
    columns: int
    passes: int  # over an array, forwards and backwards, if nothing is kept but the inputs
    formula: Call
    opgen: Call  # given the library first
    liger: Call | None = None
    has_labels: bool = False


def liger_loss(logits: Any, labels: Any) -> Any:
    """It overwrites the logits with their gradient."""
    return LigerCrossEntropyFunction.apply(logits, labels, None)[0]


def liger_rms_norm(x: Any, w: Any, eps: float = EPS) -> Any:
    return LigerRMSNormFunction.apply(x, w, eps)


NORM_LENGTHS = (128, 576, 4096, 16_384)
LAYERS = {
    "swiglu": Layer(
        (4096,),
        2,
        0,
        8,
        lambda a, b: functional.silu(a) * b,
        lambda ops, a, b: ops.swiglu(a, b),
        LigerSiLUMulFunction.apply,
    ),
    "gelu": Layer((4096,), 1, 0, 5, functional.gelu, lambda ops, x: ops.gelu(x)),
    "rms_norm": Layer(
        NORM_LENGTHS,
        1,
        1,
        5,
        lambda x, w: functional.rms_norm(x, w.shape, w, EPS),
        lambda ops, x, w: ops.rms_norm(x, w, EPS),
        liger_rms_norm,
    ),
    "layer_norm": Layer(
        NORM_LENGTHS,
        1,
        2,
        5,
        lambda x, w, b: functional.layer_norm(x, w.shape, w, b, EPS),
        lambda ops, *own: ops.layer_norm(*own, EPS),
        lambda *own: LigerLayerNormFunction.apply(*own, EPS),
    ),
    "cross_entropy": Layer(
        (50_257, 128_256),
        1,
        0,
        3,
        functional.cross_entropy,
        lambda ops, x, k: ops.mean(ops.cross_entropy(x, k)),
        liger_loss,
        True,
    ),
}


def inputs_of(layer: Layer, length: int) -> list[Any]:
    shapes = [(ELEMENTS // length, length)] * layer.wholes + [(length,)] * layer.columns
    inputs = [torch.randn(shape, device="cuda", dtype=torch.bfloat16) for shape in shapes]
    return inputs + [torch.randint(length, shapes[0][:1], device="cuda")] * layer.has_labels


def both_ways(function: Call, inputs: list[Any], gradient: Any) -> Callable[[], Any]:
    """On copies of its own, which Liger may overwrite."""
    own = [x.clone().requires_grad_(x.is_floating_point()) for x in inputs]
    wanted, given = [x for x in own if x.requires_grad], gradient.clone()

    def call() -> Any:
        result = function(*own)
        return torch.autograd.grad(result, wanted, given.to(result.dtype))

    return call


def check(name: str, results: Any, wanted: Any) -> None:
    for got, right in zip(results, wanted, strict=True):
        error = float((got.detach() - right).norm() / right.norm())
        assert error < (1e-2 if name == "opgen" else 5e-2), f"{name} is {error:.1e} off"


def measure_layer(ops: Any, layer: Layer, length: int) -> dict[str, float]:
    inputs = inputs_of(layer, length)
    gradient = torch.ones((), device="cuda") if layer.has_labels else torch.randn_like(inputs[0])
    wide = [x.float() if x.is_floating_point() else x for x in inputs]
    wanted = both_ways(layer.formula, wide, gradient)()
    torch.compiler.reset()
    compiled = torch.compile(layer.formula, dynamic=False, fullgraph=True)
    functions = {
        "opgen": functools.partial(layer.opgen, ops),
        "eager": layer.formula,
        "compiled": compiled,
        "Liger": layer.liger,
    }
    contenders = [("copy", copies(layer.passes * inputs[0].nbytes, 1))]
    for name, function in functions.items():
        if function:
            contender = Contender([both_ways(function, inputs, gradient)], is_gated=True)
            check(name, contender.results[0], wanted)
            contenders.append((name, contender))
    return race(contenders)


@functools.cache
def shipped_operators() -> Any:
    return opgen.build(ROOT / "ops.def", defines={"OPGEN_GRADIENTS": 1}, lazy=True, progress=False)


def report_calls() -> None:
    """Of so few elements that the host's time is all."""
    ops, norm = shipped_operators(), LAYERS["rms_norm"]
    x, w, y = torch.randn(3, 1024, device="cuda", dtype=torch.bfloat16)
    check("opgen", [ops.add(x, w), ops.add(x, w, out=y)], [x.float() + w] * 2)
    own_norm = functools.partial(norm.opgen, ops)
    wanted = both_ways(norm.formula, [x.float(), w.float()], y)()
    check("opgen", both_ways(own_norm, [x, w], y)(), wanted)
    calls = {
        "add, with out=": [lambda: ops.add(x, w, out=y), lambda: torch.add(x, w, out=y)],
        "add, allocating": [lambda: ops.add(x, w), lambda: torch.add(x, w)],
        "rms_norm, forward and backward": [
            both_ways(own, [x, w], y) for own in (own_norm, norm.formula)
        ],
    }
    print("| microseconds a call | opgen | eager |", "| --- " * 3 + "|", sep="\n")
    for name, (own, eager) in calls.items():
        times = race([("opgen", Contender([own], False)), ("eager", Contender([eager], False))])
        print(f"| {name} | {times['opgen']:.1f} | {times['eager']:.1f} |", flush=True)
    print()


def report_layers() -> None:
    ops = shipped_operators()
    peers, scores = ("eager", "compiled", "Liger"), []
    print(
        f"| forward and backward | microseconds | of copy | {' | '.join(peers)} |",
        "| --- " * 6 + "|",
        sep="\n",
    )
    for name, layer in LAYERS.items():
        for length in layer.lengths:
            times = measure_layer(ops, layer, length)
            own = times["opgen"]
            scores.append(min(times[peer] for peer in peers if peer in times) / own)
            cells = " | ".join(
                f"{times[peer] / own:.2f}x" if peer in times else "" for peer in peers
            )
            print(
                f"| {name}, rows of {length:,} | {own:.0f} | {times['copy'] / own:.0%} | {cells} |",
                flush=True,
            )
    print(
        f"\nOver each row's best peer: {statistics.geometric_mean(scores):.2f}x in geometric "
        f"mean, and {min(scores):.2f}x at least.\n"
    )


class LigerOperations(llama.PlainOperations):
    def rms_norm(self, x: Any, w: Any, eps: float) -> Any:
        return liger_rms_norm(x, w, eps)

    def add_rms_norm(self, x: Any, residual: Any, w: Any, eps: float) -> Any:
        return LigerFusedAddRMSNormFunction.apply(x, residual, w, eps)

    def rope(self, q: Any, k: Any, c: Any, s: Any) -> Any:
        turned = LigerRopeFunction.apply(q.transpose(1, 2), k.transpose(1, 2), *self.doubled(c, s))
        return [own.transpose(1, 2) for own in turned]

    @staticmethod
    @functools.cache
    def doubled(*tables: Any) -> list[Any]:
        return [table.squeeze(2).repeat(1, 1, 2) for table in tables]

    def swiglu(self, gate: Any, x: Any) -> Any:
        return LigerSiLUMulFunction.apply(gate, x)

    def loss(self, logits: Any, labels: Any) -> Any:
        return liger_loss(logits.flatten(0, 1), labels.flatten())


def measure_step(operations: llama.PlainOperations, compiles: bool) -> str:
    torch.manual_seed(0)
    weights = llama.random_weights(SMOL_LM)
    model = llama.Llama(
        SMOL_LM,
        {name: weights[name].to("cuda", torch.bfloat16) for name in weights},
        operations,
        LENGTH,
    )
    tokens = torch.randint(SMOL_LM.vocab_size, (SEQUENCES, LENGTH + 1), device="cuda")
    loss, seconds, losses = (
        torch.compile(model.loss, fullgraph=True) if compiles else model.loss,
        [],
        [],
    )
    for count in range(12):
        if count == 1:
            torch.cuda.reset_peak_memory_stats()
        start = time.perf_counter()
        losses.append(float(model.learn(loss(tokens))))
        seconds.append(time.perf_counter() - start)
    memory = torch.cuda.max_memory_allocated() / 1e9
    step = 1e3 * statistics.median(seconds)
    return f"{step:.1f} | {seconds[0]:.1f} | {memory:.1f} | {losses[-1]:.3f}"


def report_steps() -> None:
    print(
        "| training step | milliseconds | first step, seconds | peak GB | 12th loss |",
        "| --- " * 5 + "|",
        sep="\n",
    )
    kinds = {
        "eager": llama.PlainOperations,
        "Liger": LigerOperations,
        "opgen": llama.GeneratedOperations,
        "compiled": llama.PlainOperations,
    }
    for name, kind in kinds.items():
        print(f"| {name} | {measure_step(kind(), name == 'compiled')} |", flush=True)


if __name__ == "__main__":
    print(f"On an {torch.cuda.get_device_name()}, with PyTorch {torch.__version__}.\n")
    reports = {"layers": report_layers, "calls": report_calls, "steps": report_steps}
    for word, report in reports.items():
        if word in sys.argv[1:] or not sys.argv[1:]:
            report()
