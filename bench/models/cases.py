"""The cases: some that are fixed, and any number that a seed draws from models' dimensions."""

import math
import random
from collections.abc import Callable
from typing import NamedTuple

Shape = tuple[int, ...]
BYTES = {"bf16": 2, "f32": 4, "i64": 8}
DECODING, FORWARD, BACKWARD = "decoding", "forward", "with backward"


class Input(NamedTuple):
    shape: Shape
    type: str = ""  # the case's own, by default
    is_constant: bool = False  # it gets no gradient
    is_channels_last: bool = False


class Case(NamedTuple):
    operator: str
    part: str
    type: str
    inputs: tuple[Input, ...]

    @property
    def name(self) -> str:
        first = self.inputs[0]
        layout = ", channels-last" * first.is_channels_last
        return f"{self.operator}, {self.type} {first.shape}{layout}"


Inputs = Callable[[Shape], list[Input]]


def alone(shape: Shape) -> list[Input]:
    return [Input(shape)]


def with_columns(count: int, wholes: int = 1) -> Inputs:
    return lambda shape: [Input(shape)] * wholes + [Input(shape[-1:])] * count


def conditioned(shape: Shape) -> Input:
    return Input((shape[0], 1, shape[2]))


def rotated(shape: Shape) -> list[Input]:
    return [Input(shape), *[Input((shape[0], 1, shape[3]), "f32", True)] * 2]


INPUTS: dict[str, Inputs] = {
    "bias": with_columns(1),
    "bias + GELU": with_columns(1),
    "SwiGLU": with_columns(0, 2),
    "gated residual": lambda shape: [Input(shape), conditioned(shape), Input(shape)],
    "scale + ReLU": lambda shape: [Input(shape), *[Input((shape[1], 1, 1))] * 2],
    "cross entropy": lambda shape: [Input(shape), Input(shape[:1], "i64", True)],
    "rms_norm": with_columns(1),
    "add + rms_norm": with_columns(1, 2),
    "layer_norm": with_columns(2),
    "RoPE": rotated,
    "GroupNorm + SiLU": lambda shape: [Input(shape), *[Input(shape[1:2])] * 2],
    "BatchNorm + ReLU": lambda shape: [
        Input(shape),
        *[Input(shape[1:2], "f32")] * 2,
        *[Input(shape[1:2], "f32", True)] * 2,
    ],
    "AdaLN": lambda shape: [Input(shape), *[conditioned(shape)] * 2],
}


def case(operator: str, shape: Shape, part: str, t: str = "bf16", is_last: bool = False) -> Case:
    first, *rest = INPUTS.get(operator, alone)(shape)
    return Case(operator, part, t, (first._replace(is_channels_last=is_last), *rest))


FIXED = [
    case("rms_norm", (1, 4096), DECODING),
    case("rms_norm", (512, 128), DECODING),
    case("softmax", (262144, 8), FORWARD, "f32"),
    case("softmax of channels", (8, 21, 257, 257), FORWARD, "f32"),
    case("layer_norm", (12608, 768), FORWARD),
    case("sum of columns", (4096, 1152), FORWARD),
    case("bias", (4096, 3072), BACKWARD),
    case("cross entropy", (1024, 1000), BACKWARD),
    case("GroupNorm + SiLU", (16, 640, 64, 64), BACKWARD),
    case("GroupNorm + SiLU", (8, 320, 128, 128), FORWARD),
    case("GroupNorm + SiLU", (8, 320, 128, 128), BACKWARD),
    case("GroupNorm + SiLU", (8, 320, 128, 128), BACKWARD, is_last=True),
    case("BatchNorm + ReLU", (128, 256, 28, 28), BACKWARD, is_last=True),
    case("AdaLN", (8, 4096, 1152), BACKWARD),
    *[case("layer_norm", (2**27 // n, n), BACKWARD) for n in (1024, 4096, 8192)],
    case("softmax with a plain exp", (2**17, 1024), FORWARD),
]

# ---- Drawn cases. Each operator has the axes that follow the batch's, and the parts that it is in.

HIDDEN = [
    384,
    576,
    768,
    896,
    1024,
    1152,
    1280,
    1536,
    2048,
    2560,
    3072,
    3584,
    4096,
    5120,
    7168,
    8192,
]
INNER = [1536, 3072, 4864, 5632, 8192, 8960, 11008, 14336, 18944]
VOCABULARY = [32000, 49152, 50257, 128256, 151936]
KEYS = [49, 77, 128, 197, 256, 512, 577, 1024, 1500, 2048, 4096]
EXPERTS = [8, 16, 60, 64, 128, 256]
TOKENS = [196, 256, 1024, 4096]
RESNET = [(64, 56, 56), (256, 56, 56), (128, 28, 28), (512, 28, 28), (256, 14, 14), (2048, 7, 7)]
UNET = [(128, 128, 128), (320, 64, 64), (512, 64, 64), (640, 32, 32), (1280, 16, 16), (1280, 8, 8)]
CLASSES = [(classes, side, side) for classes in (2, 19, 21, 150) for side in (64, 129)]


def rows_of(*lists: list[int]) -> list[Shape]:
    return [(n,) for own in lists for n in own]


SEQUENCES: list[Shape] = [(tokens, n) for tokens in TOKENS for n in HIDDEN[:11]]
HEADS: list[Shape] = [(heads, 2, half) for heads in (8, 12, 32) for half in (32, 64)]
EVERY, INFERENCE, TRAINING = (DECODING, FORWARD, BACKWARD), (DECODING, FORWARD), (FORWARD, BACKWARD)

FAMILIES: list[tuple[str, list[Shape], tuple[str, ...]]] = [
    ("bias", rows_of(HIDDEN), EVERY),
    ("bias + GELU", rows_of(INNER), EVERY),
    ("SiLU", rows_of(INNER), EVERY),
    ("SwiGLU", rows_of(INNER), (BACKWARD,)),
    ("SwiGLU of halves", [(2 * n,) for n in INNER], INFERENCE),
    ("gated residual", SEQUENCES, TRAINING),
    ("scale + ReLU", [*RESNET], TRAINING),
    ("sum of columns", rows_of(HIDDEN), (FORWARD,)),
    ("amax of rows", rows_of(HIDDEN, [32, 128]), INFERENCE),
    ("argmax", rows_of(VOCABULARY, EXPERTS), INFERENCE),
    ("mean of each image", [*RESNET], TRAINING),
    ("mean over tokens", SEQUENCES, (FORWARD,)),
    ("norm of all", rows_of(HIDDEN), (FORWARD,)),
    ("cumsum of rows", rows_of(KEYS, VOCABULARY[:2], EXPERTS), EVERY),
    ("cumsum over tokens", SEQUENCES, (FORWARD,)),
    ("softmax", rows_of(KEYS), EVERY),
    ("softmax", rows_of(VOCABULARY, EXPERTS), INFERENCE),
    ("softmax of channels", [*CLASSES], TRAINING),
    ("log_softmax", rows_of(VOCABULARY), (DECODING,)),
    ("unit length", rows_of(HIDDEN[:7], [64, 128]), EVERY),
    ("cross entropy", rows_of(VOCABULARY, [1000]), (BACKWARD,)),
    ("rms_norm", rows_of(HIDDEN), EVERY),
    ("rms_norm", [(heads, n) for heads in (8, 32) for n in (64, 128, 256)], EVERY),
    ("add + rms_norm", rows_of(HIDDEN), EVERY),
    ("layer_norm", rows_of(HIDDEN), EVERY),
    ("RoPE", HEADS, EVERY),
    ("quantise to fp8", [*rows_of(HIDDEN), (32, 128), (56, 128)], INFERENCE),
    ("GroupNorm + SiLU", [*UNET], TRAINING),
    ("BatchNorm + ReLU", [*RESNET], TRAINING),
    ("AdaLN", SEQUENCES, TRAINING),
]


def draw_one(rng: random.Random, operator: str, shapes: list[Shape], part: str) -> Case:
    """A decoding step has up to 64 tokens. Any other case has a first input of 0.5 to 50 MB."""
    inner, t = rng.choice(shapes), rng.choice(["bf16", "bf16", "bf16", "f32"])
    if part == DECODING:
        batch = rng.choice([1, 1, 2, 4, 8, 16, 32, 64])
    else:
        batch = max(int(5e5 * 100 ** rng.random() / BYTES[t] / math.prod(inner)), 2)
        batch -= batch % 64 if batch > 64 and rng.random() < 0.7 else 0
    is_image = len(inner) == 3 and inner[1] == inner[2]
    return case(operator, (batch, *inner), part, t, is_image and rng.random() < 0.5)


def draw(seed: int, count: int) -> list[Case]:
    """A third for each part, in which the families take turns."""
    rng, cases = random.Random(seed), []
    for part in EVERY:
        families = [own for own in FAMILIES if part in own[2]]
        rng.shuffle(families)
        cases += [
            draw_one(rng, *families[at % len(families)][:2], part) for at in range(count // 3)
        ]
    return cases
