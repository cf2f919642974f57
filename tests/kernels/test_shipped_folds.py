"""Every REDUCE, SCAN and SCATTER of the dispatch table, for every type, against NumPy."""

import numpy as np
import pytest
from support import types
from support.arrays import poisoned, upload
from support.binding import ops
from support.compare import assert_close, assert_same
from support.fold_references import REFERENCES
from support.map_references import Near

LENGTH, BINS = 70_001, 300

KINDS = ("REDUCE", "SCAN", "SCATTER")


def make_input(rng, op, argument, role, name):
    """Random, except where that would overflow, or let the order of rounding show."""
    size = BINS if role == "target" else LENGTH
    if role == "scalar":
        return np.float64({"lo": -2, "scale": 64}[argument])
    if argument == "k":
        k = rng.uniform(-0.9, 0.9, size) if op.kind == "SCAN" else rng.integers(-BINS, BINS, size)
        return types.array(name, k)
    if argument == "starts":
        return rng.random(size) < 0.001
    if op.name.endswith("prod") and types.is_float(name):
        return types.array(name, rng.choice([1, -1, 2, 0.5], size, p=[0.5, 0.4998, 1e-4, 1e-4]))
    if op.name == "prod":
        return types.random_values(rng, name, size) | 1
    if op.name == "add_at" and types.is_float(name):
        return types.array(name, rng.integers(-1, 2, size))
    if op.name == "histogram" and role == "in":
        return types.array(name, rng.integers(-1000, 1000, size) / 256)
    return types.random_values(rng, name, size)


@pytest.mark.parametrize(
    ("name", "t"),
    [(op.name, t) for op in ops.operators if op.kind in KINDS for t in op.types],
)
def test_fold_matches_its_reference(queue, name, t):
    if name not in REFERENCES:
        pytest.skip(f"tests/support/fold_references.py has no reference for {name}")
    op, rng = ops[name], np.random.default_rng(list(f"{name} {t}".encode()))
    described = list(zip(op.names, op.roles, op.types[t], strict=True))
    inputs = {a: make_input(rng, op, a, role, own) for a, role, own in described if role != "out"}
    wanted = REFERENCES[name](*(types.widen(value) for value in inputs.values()))

    def place(argument, role, own, offset):
        if role == "out":
            return poisoned(queue, own, () if op.kind == "REDUCE" else LENGTH, offset)
        return (
            inputs[argument].item() if role == "scalar" else upload(queue, inputs[argument], offset)
        )

    for offset in (0, 1):
        arguments = [place(*description, offset) for description in described]
        if offset:
            op(queue, *arguments)
        else:
            op.typed(queue, t, *arguments, n=LENGTH)
        got = arguments[0 if op.kind == "SCATTER" else -1].read()
        if isinstance(wanted, Near):
            assert_close(got, wanted.value, wanted.ulps, wanted.scale)
        else:
            assert_same(got, np.asarray(wanted).astype(got.dtype))
