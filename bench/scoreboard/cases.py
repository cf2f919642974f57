"""The cases of bench/*.cu once more, as each Python peer says them best."""

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import cupy
import cupyx.scipy.special
import torch
from torch._higher_order_ops import associative_scan

Call = Callable[..., Any]
Shape = tuple[int, ...]
SIDE, NCHW, POINTS, DEPTH = 2**14, (64, 256, 128 * 128), 4096, 256
DTYPES = {
    "bool": torch.bool,
    "u8": torch.uint8,
    "i32": torch.int32,
    "f16": torch.float16,
    "bf16": torch.bfloat16,
    "f32": torch.float32,
    "f64": torch.float64,
}


@dataclass
class Case:
    inputs: Callable[[int], list[Any]]  # of so many elements
    formula: Call  # for torch.compile and, in f64, the reference. It returns the result
    opgen: Callable[[Any], Call]  # given the library
    # That, and each of these, takes the inputs and then out=.
    eager: Call | None
    cupy: Call | None
    fused: Call | None = None
    compile: Callable[[], Call] | None = None  # where the formula is not the best to compile
    updates: bool = False  # whether the result is the first input
    liger: Call | None = None
    allocates: bool = False  # whether every contender does, and none takes out=
    error: Call | None = None  # of a result, given the inputs, where no reference can tell


def compile_alone(function: Call, tunes_widely: bool = True) -> Call:
    """Wide tuning takes minutes where the kernel is one block, as for a whole argmax."""
    options = {"max_autotune_pointwise": tunes_widely}
    compiled: Call = torch.compile(function, dynamic=False, fullgraph=True, options=options)
    return compiled


def uniform(shape: int | Shape, t: str = "f32", low: float = 0, high: float = 1) -> Any:
    drawn = torch.empty(shape, device="cuda").uniform_(low, high)
    return drawn.to(DTYPES[t])


def vectors(count: int, t: str = "f32", low: float = 0, high: float = 1) -> Call:
    return lambda n: [uniform(n, t, low, high) for _ in range(count)]


# ---- MAP


def add(inputs: Call) -> Case:
    return Case(inputs, lambda x, y: x + y, lambda ops: ops.add, torch.add, cupy.add)


def layouts(t: str) -> dict[str, Case]:
    def square() -> Any:
        return uniform((SIDE, SIDE), t)

    def sliced(width: int, first: int) -> Any:
        return uniform((SIDE, width), t)[:, first : first + SIDE]

    inputs: dict[str, Call] = {
        "off by one element": lambda n: [uniform(n, t), uniform(n + 1, t)[1:]],
        "row broadcast": lambda n: [square(), uniform(SIDE, t)],
        "column broadcast": lambda n: [square(), uniform((SIDE, 1), t)],
        "sliced rows": lambda n: [sliced(2 * SIDE, 0), sliced(SIDE + 7, 3)],
        "one side transposed": lambda n: [square(), square().T],
        "NCHW + NHWC": lambda n: [uniform(NCHW, t), uniform(NCHW, t).mT.contiguous().mT],
    }
    return {f"add {t}, {name}": add(make) for name, make in inputs.items()}


GELU = Case(
    vectors(1, "bf16", -4, 4),
    lambda x: torch.nn.functional.gelu(x),
    lambda ops: ops.gelu,
    torch.nn.functional.gelu,
    cupy.ElementwiseKernel("T x", "T y", "float f = x; y = .5f * f * (1 + erff(f * .70710678f))"),
)

SIZES = 15  # in a batch
STEP, LR, BETA1, BETA2, EPS, DECAY = 3, 0.1, 0.9, 0.999, 1e-8, 0.01
BIAS1, BIAS2 = 1 - BETA1**STEP, 1 - BETA2**STEP
SETTINGS = (LR, BETA1, BETA2, EPS, DECAY, BIAS1, BIAS2)
ADAMW_KERNEL = cupy.ElementwiseKernel(
    "T g",
    "T w, T m, T v",
    f"""m = {BETA1}f * m + {1 - BETA1}f * g;
        v = {BETA2}f * v + {1 - BETA2}f * g * g;
        w = w * {1 - LR * DECAY}f - {LR / BIAS1}f * m / (sqrtf(v) * {BIAS2**-0.5}f + {EPS}f)""",
)


def adamw_by_lists(w: list[Any], m: list[Any], v: list[Any], g: list[Any]) -> list[Any]:
    torch._foreach_mul_(w, 1 - LR * DECAY)
    torch._foreach_lerp_(m, g, 1 - BETA1)
    torch._foreach_mul_(v, BETA2)
    torch._foreach_addcmul_(v, g, g, 1 - BETA2)
    scales = torch._foreach_sqrt(v)
    torch._foreach_mul_(scales, BIAS2**-0.5)
    torch._foreach_add_(scales, EPS)
    torch._foreach_addcdiv_(w, m, scales, -LR / BIAS1)
    return w


def adamw_of_one(w: Any, m: Any, v: Any, g: Any) -> None:
    m.lerp_(g, 1 - BETA1)
    v.lerp_(g * g, 1 - BETA2)
    w.copy_(w * (1 - LR * DECAY) - LR / BIAS1 * m / (v.sqrt() * BIAS2**-0.5 + EPS))


def compile_adamw(count: int) -> Call:
    """A batch goes in groups of one tensor of each size: compiling all 300 takes many minutes."""
    if count == 1:
        return compile_alone(lambda w, m, v, g: adamw_of_one(w[0], m[0], v[0], g[0]))
    group = compile_alone(adamw_by_lists)
    starts = range(0, count, SIZES)
    return lambda *lists: [group(*(own[at : at + SIZES] for own in lists)) for at in starts]


@functools.cache
def steps(count: int) -> list[Any]:
    return [torch.tensor(float(STEP), device="cuda")] * count


def fused_adamw(w: list[Any], m: list[Any], v: list[Any], g: list[Any]) -> None:
    """What torch.optim.AdamW(fused=True) calls, without its bookkeeping."""
    settings = {"lr": LR, "beta1": BETA1, "beta2": BETA2, "eps": EPS, "weight_decay": DECAY}
    torch._fused_adamw_(w, g, m, v, [], steps(len(w)), **settings, amsgrad=False, maximize=False)


def adamw(sizes: Callable[[int], list[int]]) -> Case:
    def by_cupy(*lists: list[Any]) -> None:
        for w, m, v, g in zip(*lists, strict=True):
            ADAMW_KERNEL(g, w, m, v)

    return Case(
        lambda n: [[uniform(size) for size in sizes(n)] for _ in "wmvg"],
        adamw_by_lists,
        lambda ops: lambda w, m, v, g: ops.adamw(w, m, v, g, *SETTINGS),
        adamw_by_lists,
        by_cupy,
        fused_adamw,
        lambda: compile_adamw(len(sizes(1))),
        updates=True,
    )


# ---- REDUCE and SCAN


def total(inputs: Call, axis: int | Shape | None = None) -> Case:
    return Case(
        inputs,
        lambda x: x.sum(axis),
        lambda ops: functools.partial(ops.sum, axis=axis),
        functools.partial(torch.sum, dim=axis),
        functools.partial(cupy.sum, axis=axis),
    )


def cumsum(inputs: Call, axis: int = 0, t: str | None = None) -> Case:
    return Case(
        inputs,
        lambda x: x.cumsum(axis, dtype=x.dtype),
        lambda ops: functools.partial(ops.cumsum, axis=axis, dtype=t),
        functools.partial(torch.cumsum, dim=axis),
        lambda x, out=None: cupy.cumsum(x, axis if x.ndim > 1 else None, x.dtype, out),
    )


def recurrence(k: Any, x: Any) -> Any:
    if torch.compiler.is_compiling():
        return associative_scan(lambda a, b: (a[0] * b[0], a[1] * b[0] + b[1]), (k, x), 0)[1]
    k, x = k.clone(), x.clone()
    for distance in (2**power for power in range(8)):  # the product of 256 such k is nothing
        x[distance:] += k[distance:] * x[:-distance]
        k[distance:] = k[distance:] * k[:-distance]
    return x


FOLDS = {
    "sum f32": total(vectors(1)),
    "sum f16": total(vectors(1, "f16", high=2e-4)),
    "sum i32": total(vectors(1, "i32", high=1e9)),
    "argmax f32": Case(
        lambda n: [torch.randn(n, device="cuda")],
        lambda x: x.argmax(),
        lambda ops: ops.argmax,
        torch.argmax,
        cupy.argmax,
        compile=lambda: compile_alone(lambda x: x.argmax(), tunes_widely=False),
    ),
    "dot f32": Case(vectors(2), lambda x, y: x.dot(y), lambda ops: ops.dot, torch.dot, cupy.dot),
    "var f32": Case(
        vectors(1, low=-4, high=4),
        lambda x: x.var(correction=0),
        lambda ops: ops.var,
        functools.partial(torch.var, dim=0, correction=0),
        cupy.var,
    ),
    "logsumexp f32": Case(
        vectors(1, low=-4, high=4),
        lambda x: x.logsumexp(0),
        lambda ops: ops.logsumexp,
        functools.partial(torch.logsumexp, dim=0),
        lambda x, out: cupyx.scipy.special.logsumexp(x),
    ),
    "cumsum f32": cumsum(vectors(1)),
    "cumsum i32": cumsum(vectors(1, "i32", high=8), t="i32"),
    "cumsum f64": cumsum(vectors(1, "f64")),
    "recurrence f32": Case(
        vectors(2, high=0.99),
        recurrence,
        lambda ops: ops.recur,
        None,
        None,
        compile=lambda: compile_alone(recurrence, tunes_widely=False),
    ),
    "sum f32, square, rows": total(lambda n: [uniform((SIDE, SIDE))], 1),
    "sum f32, square, columns": total(lambda n: [uniform((SIDE, SIDE))], 0),
    "sum f32, (n/16, 16), rows": total(lambda n: [uniform((n // 16, 16))], 1),
    "sum f32, (n/16, 16), columns": total(lambda n: [uniform((n // 16, 16))], 0),
    "sum f32, NCHW, per channel": total(lambda n: [uniform(NCHW)], (0, 2)),
    "cumsum f32, square, rows": cumsum(lambda n: [uniform((SIDE, SIDE))], 1),
    "cumsum f32, square, columns": cumsum(lambda n: [uniform((SIDE, SIDE))], 0),
}


# ---- SCATTER and KERNEL. A scatter's time includes clearing its target.


def histogram(count: int, inputs: Call) -> Case:
    def formula(x: Any) -> Any:
        bins = (x.float() * count).long().flatten()
        return bins.new_zeros(count).index_add_(0, bins, torch.ones_like(bins))

    return Case(
        inputs,
        formula,
        lambda ops: lambda x, out: ops.histogram(ops.fill(0, out=out), x, 0, count),
        lambda x, out: torch.histc(x, count, 0, 1),
        lambda x, out: cupy.histogram(x, count, (0, 1))[0],
    )


def add_at(bins: int, equal_share: float = 0) -> Case:
    def inputs(n: int) -> list[Any]:
        k = torch.randint(bins, (n,), device="cuda").masked_fill_(uniform(n) < equal_share, 7)
        return [k, uniform(n, low=-3, high=3).round_()]  # whole, so that order does not matter

    def by_torch(k: Any, x: Any, out: Any) -> Any:
        """bincount keeps a few bins in shared memory, and is many times faster for them."""
        return torch.bincount(k, x, bins) if bins <= 4099 else out.zero_().scatter_add_(0, k, x)

    def by_cupy(k: Any, x: Any, out: Any) -> None:
        out.fill(0)
        cupy.add.at(out, k, x)

    return Case(
        inputs,
        lambda k, x: x.new_zeros(bins).index_add_(0, k, x),
        lambda ops: lambda k, x, out: ops.add_at(ops.fill(0, out=out), k, x),
        by_torch,
        by_cupy,
    )


def distances(x: Any, y: Any) -> Any:
    if torch.compiler.is_compiling():
        return (x[:, None] - y).square().sum(2)
    return torch.cdist(x, y).square_()


DISTANCES = Case(
    lambda n: [uniform((POINTS, DEPTH)) for _ in "xy"],
    distances,
    lambda ops: lambda x, y, out: ops.pairwise_sqdiff(x, y, out, POINTS, POINTS, DEPTH),
    lambda x, y, out: distances(x, y),
    None,
)

CASES = {
    "add u8": add(vectors(2, "u8", high=255)),
    **{f"add {t}": add(vectors(2, t)) for t in ("f16", "f32", "f64")},
    "gelu bf16": GELU,
    "adamw f32": adamw(lambda n: [n]),
    "adamw f32, a batch of 300": adamw(lambda n: [2 ** (8 + k % SIZES) for k in range(300)]),
    **layouts("f16"),
    **layouts("f32"),
    **FOLDS,
    "histogram f32, 256 bins": histogram(256, vectors(1)),
    "add_at f32, 256 bins": add_at(256),
    "add_at f32, 2^20 bins": add_at(2**20),
    "add_at f32, 256 bins, 90% equal": add_at(256, 0.9),
    "add_at f32, 2^20 bins, 90% equal": add_at(2**20, 0.9),
    "squared distances f32, a KERNEL": DISTANCES,
}
