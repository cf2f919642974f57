"""Calls on ordinary shapes: some from vision and language models, and any number from a seed."""

import math
import random
from dataclasses import dataclass

Shape = tuple[int, ...]
SIZES = {"bool": 1, "u8": 1, "f16": 2, "bf16": 2, "i32": 4, "f32": 4, "i64": 8, "f64": 8}
FLOATS = ("f16", "bf16", "bf16", "f32", "f32", "f32", "f64")
NUMBERS = (*FLOATS, "u8", "i32")
MAPS = {"add": 2, "mul": 2, "max": 2, "less": 2, "where": 3, "copy": 1, "relu": 1, "gelu": 1}
REDUCTIONS = ("sum", "sum", "mean", "amax", "argmax", "var", "logsumexp")
OF_FLOATS = ("relu", "gelu", "mean", "var", "logsumexp")
EXTENTS = [2, 3, 3, 5, 7, 7, 10, 12, 14, 17, 24, 28, 33, 49, 56, 64, 77, 96, 100, 128, 197, 224]
EXTENTS += [255, 384, 577, 768, 1000, 1024, 1080, 1920, 3072, 4096, 4099, 11008, 32000, 50257]
FEWEST_BYTES, MOST_BYTES = 10**7, 10**9
LONGEST_SCANNED_AXIS = 2**18  # of several. PyTorch gives each line one thread, and takes seconds


@dataclass(frozen=True)
class View:
    shape: Shape
    order: Shape = ()  # of the axes in memory, from the outermost, if they are permuted
    cut: int = 0  # elements that are sliced from the start of the innermost of those
    step: int = 1  # along it

    def __str__(self) -> str:
        notes = [f"as {''.join(map(str, self.order))}"] * bool(self.order)
        notes += [f"[{self.cut or ''}:{f':{self.step}' * (self.step > 1)}]"] * self.is_sliced
        return " ".join(["x".join(map(str, self.shape)), *notes])

    @property
    def is_sliced(self) -> bool:
        return self.cut > 0 or self.step > 1

    def fills_sectors(self, size: int) -> bool:
        """Memory moves 32 bytes at a time, and a slice should waste under a twentieth of that."""
        run = self.shape[self.order[-1] if self.order else -1] * size
        return self.step == 1 and (self.cut * size * 20 <= run or run >= 32 * 20)


@dataclass(frozen=True)
class Job:
    """Its output is contiguous."""

    op: str
    t: str
    views: tuple[View, ...]
    axes: Shape = ()
    bins: int = 0

    def __str__(self) -> str:
        notes = [f"over {' '.join(map(str, self.axes))}"] * bool(self.axes)
        notes += [f"{self.bins} bins"] * bool(self.bins)
        return ", ".join([f"{self.op} {self.t}", *map(str, self.views), *notes])

    @property
    def types(self) -> list[str]:
        first = {"where": "bool", "add_at": "i64"}.get(self.op, self.t)
        return [first, *[self.t] * (len(self.views) - 1)]

    @property
    def n(self) -> int:
        return max(math.prod(view.shape) for view in self.views)

    @property
    def bytes_moved(self) -> int:
        sizes = [SIZES[t] for t in self.types]
        read = sum(math.prod(v.shape) * size for v, size in zip(self.views, sizes, strict=True))
        folded = math.prod(self.views[0].shape[axis] for axis in self.axes)
        results = self.bins or (self.n // folded if self.op in REDUCTIONS else self.n)
        widens = self.op in ("argmax", "histogram") or (self.op == "sum" and self.t not in FLOATS)
        return read + results * (8 if widens else 1 if self.op == "less" else SIZES[self.t])

    @property
    def fills_sectors(self) -> bool:
        return all(v.fills_sectors(SIZES[t]) for v, t in zip(self.views, self.types, strict=True))


def job(op: str, t: str, *views: Shape | View, axes: Shape = ()) -> Job:
    return Job(op, t, tuple(v if isinstance(v, View) else View(v) for v in views), axes)


FROM_MODELS = [
    # Images and feature maps
    job("add", "u8", (64, 1080, 960, 3), (3,)),
    job("add", "bf16", (1024, 2048, 7, 7), (2048, 1, 1)),
    job("mul", "f16", (256, 480, 28, 28), (256, 480, 1, 1)),
    job("mul", "f32", (256, 3, 224, 224), (3, 1, 1)),
    job("copy", "u8", View((64, 3, 1080, 960), order=(0, 2, 3, 1))),
    job("copy", "bf16", View((1024, 7, 7, 2048), order=(0, 3, 1, 2))),
    job("relu", "f16", View((256, 64, 112, 111), cut=1)),
    job("sum", "f32", (1024, 2048, 7, 7), axes=(0, 2, 3)),
    job("mean", "bf16", (1024, 2048, 7, 7), axes=(2, 3)),
    job("mean", "f32", (64, 1080, 960, 3), axes=(0, 1, 2)),
    job("var", "f16", (256, 256, 56, 56), axes=(0, 2, 3)),
    job("argmax", "f32", (32, 21, 520, 520), axes=(1,)),
    job("cumsum", "i32", (64, 1080, 1920), axes=(1,)),
    # Points and classes
    job("sum", "f32", (2**25, 3), axes=(1,)),
    job("amax", "f32", (2**17, 1000), axes=(1,)),
    job("cumsum", "f32", (2**23, 10), axes=(1,)),
    # Tokens, heads and vocabularies
    job("add", "bf16", (2048, 50257), (50257,)),
    job("mul", "bf16", (512, 197, 768), (512, 197, 1)),
    job("where", "bf16", (256, 1, 1, 197), (256, 12, 197, 197), (1,)),
    job("copy", "bf16", View((512, 12, 197, 64), order=(0, 2, 1, 3))),
    job("copy", "f16", View((768, 50257), order=(1, 0))),
    job("gelu", "bf16", View((8192, 11008), cut=11008)),
    job("sum", "bf16", (2**19, 197), axes=(1,)),
    job("sum", "bf16", (512, 197, 768), axes=(0, 1)),
    job("amax", "bf16", (256, 12, 197, 197), axes=(3,)),
    job("var", "bf16", (512, 197, 768), axes=(2,)),
    job("argmax", "bf16", (2048, 50257), axes=(1,)),
    job("logsumexp", "bf16", (2048, 50257), axes=(1,)),
    job("logsumexp", "f32", (2**17, 1000), axes=(1,)),
    job("cumsum", "f32", (1024, 50257), axes=(1,)),
]


def draw_shape(rng: random.Random, elements: int) -> Shape:
    """One axis, mostly the first, takes up the size."""
    rank = rng.choice([1, 2, 2, 2, 3, 3, 3, 4, 4, 5])
    while math.prod(shape := rng.choices(EXTENTS, k=rank - 1)) * 2 > elements:
        pass
    shape.insert(rng.choice([0, 0, rng.randrange(rank)]), elements // math.prod(shape))
    return tuple(shape)


def draw_view(rng: random.Random, shape: Shape, plain: float) -> View:
    if rng.random() < plain:
        return View(shape)
    order = tuple(rng.sample(range(len(shape)), len(shape)))
    if rng.random() < 0.7 and order != tuple(sorted(order)):
        return View(shape, order)
    return View(shape, step=2) if rng.random() < 0.2 else View(shape, cut=rng.choice([1, 3, 8]))


def draw_operand(rng: random.Random, shape: Shape) -> View:
    if rng.random() < 0.3:
        return draw_view(rng, shape, 0.2)
    return View(tuple(rng.choice([extent, 1]) for extent in shape))


def draw_job(rng: random.Random, op: str, t: str, shape: Shape) -> Job:
    axis = rng.choice([len(shape) - 1, rng.randrange(len(shape))])
    if op in MAPS:
        views = [draw_view(rng, shape, 0.75 if MAPS[op] > 1 else 0)]
        views += [draw_operand(rng, shape) for _ in range(MAPS[op] - 1)]
        return Job(op, t, tuple(rng.sample(views, len(views))))
    if op in ("histogram", "add_at"):
        own = (draw_view(rng, shape, 0.5),) if op == "histogram" else (View(shape),) * 2
        return Job(op, "f32", own, bins=rng.choice(EXTENTS))
    others = [a for a in range(len(shape)) if op not in ("argmax", "cumsum") and rng.random() < 0.3]
    return Job(op, t, (draw_view(rng, shape, 0.7),), tuple(sorted({axis, *others})))


def is_wanted(drawn: Job) -> bool:
    shape = drawn.views[0].shape
    if drawn.op == "cumsum" and len(shape) > 1 and shape[drawn.axes[0]] > LONGEST_SCANNED_AXIS:
        return False
    return FEWEST_BYTES <= drawn.bytes_moved <= MOST_BYTES


def draw(seed: int, count: int) -> list[Job]:
    rng, jobs = random.Random(seed), list[Job]()
    kinds = [list(MAPS), REDUCTIONS, ["cumsum"], ["histogram", "add_at"]]
    while len(jobs) < count:
        op = rng.choice(rng.choices(kinds, [42, 40, 15, 3])[0])
        t = rng.choice(FLOATS if op in OF_FLOATS else NUMBERS)
        wanted_bytes = FEWEST_BYTES * (MOST_BYTES / FEWEST_BYTES) ** rng.random()
        elements = int(wanted_bytes / SIZES[t] / (1 if op in REDUCTIONS else 2))
        if is_wanted(drawn := draw_job(rng, op, t, draw_shape(rng, elements))):
            jobs.append(drawn)
    return jobs
