"""Every MAP of the dispatch table, for every type, against its reference."""

import inspect

import numpy as np
import pytest
from support import types
from support.arrays import poisoned, upload
from support.binding import ops
from support.compare import assert_close, assert_same
from support.map_references import NON_NEGATIVE, ORDINARY_ONLY, REFERENCES, Near

LENGTH = 9001  # whole tiles, a part of one and a tail, for every element size


def make_scalar(rng, name):
    if types.is_float(name):
        return np.float64(rng.integers(1, 64) / 64)  # exact in any compute type
    return types.random_values(rng, name, 1)[0]


def make_array(rng, op, argument, name, ordinal):
    if argument == "k":
        return np.append(rng.integers(-LENGTH, LENGTH, LENGTH - 2), [-LENGTH, LENGTH - 1])
    values = types.random_values(rng, name, LENGTH)
    if op.name not in ORDINARY_ONLY:
        # Neighbouring arguments meet in every pair of edge values.
        edges = types.edge_values(name)
        pairs = np.repeat(edges, len(edges)) if ordinal % 2 else np.tile(edges, len(edges))
        values[: len(pairs)] = pairs
    return np.abs(values) if (op.name, argument) in NON_NEGATIVE else values


def make_inputs(op, t):
    rng = np.random.default_rng(list(f"{op.name} {t}".encode()))
    return {
        argument: make_scalar(rng, name)
        if role == "scalar"
        else make_array(rng, op, argument, name, k)
        for k, (argument, role, name) in enumerate(
            zip(op.names, op.roles, op.types[t], strict=True)
        )
        if role != "out"
    }


def expected_outputs(op, t, inputs):
    reference = REFERENCES[op.name]
    known = {name: types.widen(value) for name, value in inputs.items()} | {"n": LENGTH, "t": t}
    result = reference(*(known[name] for name in inspect.signature(reference).parameters))
    return result if isinstance(result, tuple) else (result,)


def place(queue, op, t, inputs, offset):
    for argument, role, name in zip(op.names, op.roles, op.types[t], strict=True):
        if role == "scalar":
            yield inputs[argument].item()
        elif role == "out":
            yield poisoned(queue, name, LENGTH, offset)
        else:
            yield upload(queue, inputs[argument], offset)


def check_results(op, arguments, expected):
    expected = list(expected)
    for role, argument in zip(op.roles, arguments, strict=True):
        if role in ("in", "lookup", "uniform"):
            assert argument.is_untouched()
        elif role != "scalar":
            got, wanted = argument.read(), expected.pop(0)
            if isinstance(wanted, Near):
                assert_close(got, wanted.value, wanted.ulps, wanted.scale)
            else:
                assert_same(got, types.convert(types.NAME[got.dtype], wanted))
    assert not expected


@pytest.mark.parametrize(
    ("name", "t"), [(op.name, t) for op in ops.operators if op.kind == "MAP" for t in op.types]
)
def test_map_matches_its_reference(queue, name, t):
    if name not in REFERENCES:
        pytest.skip(f"tests/support/map_references.py has no reference for {name}")
    op = ops[name]
    inputs = make_inputs(op, t)
    expected = expected_outputs(op, t, inputs)

    aligned = list(place(queue, op, t, inputs, offset=0))
    op.typed(queue, t, *aligned, n=LENGTH)
    check_results(op, aligned, expected)

    shifted = list(place(queue, op, t, inputs, offset=1))
    op(queue, *shifted)
    check_results(op, shifted, expected)


def test_every_reference_has_an_operator():
    assert set(REFERENCES) <= {op.name for op in ops.operators}
