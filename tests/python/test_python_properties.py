"""The shipped operators against NumPy, on arrays and views that Hypothesis makes."""

import inspect

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from support import binding, types
from support.compare import assert_close, assert_same
from support.fold_references import REFERENCES as FOLD_REFERENCES
from support.map_references import NON_NEGATIVE, ORDINARY_ONLY, REFERENCES, Near
from support.package import ops

repeatable = settings(max_examples=25, derandomize=True, deadline=None, database=None)


def names_of(*kinds):
    return [op.name for op in binding.ops.operators if op.kind in kinds]


@st.composite
def views(draw, name, shape, elements):
    """Permuted, stepped and reversed."""
    order = draw(st.permutations(range(len(shape))))
    steps = [draw(st.sampled_from([1, 1, 2, -1, -3])) for _ in shape]
    base = np.zeros([shape[axis] * abs(steps[axis]) for axis in order], types.DTYPE[name])
    view = base.transpose(np.argsort(order).tolist())[(*(slice(None, None, s) for s in steps), ...)]
    holder = np.float64 if types.is_float(name) else types.DTYPE[name]
    view[...] = draw(hnp.arrays(holder, shape, elements=elements)).astype(view.dtype)
    return view


def values(name, is_tame, lowest=-4):
    """Tame floats are eighths, which add up exactly and overflow nothing."""
    if not types.is_float(name):
        return hnp.from_dtype(types.DTYPE[name])
    if is_tame:
        return st.integers(8 * lowest, 32).map(lambda eighths: eighths / 8)
    return st.floats(-50, 50) | st.sampled_from(types.widen(types.edge_values(name)).tolist())


def check(got, wanted):
    if isinstance(wanted, Near):
        value = np.broadcast_to(wanted.value, got.shape)
        assert_close(
            got.reshape(-1), value.ravel(), wanted.ulps, np.ravel(wanted.scale + 0 * value)
        )
    else:
        flat = np.broadcast_to(wanted, got.shape).ravel()
        assert_same(got.reshape(-1), types.convert(types.NAME[got.dtype], flat))


def draw_arguments(data, op, t, shapes):
    """All but the `out` ones. A written array has the whole shape."""
    arguments, own_shapes = {}, iter(shapes.input_shapes)
    for name, role, own in zip(op.names, op.roles, op.types[t], strict=True):
        is_tame = op.name in ORDINARY_ONLY or op.kind != "MAP"
        elements = values(own, is_tame, 0 if (op.name, name) in NON_NEGATIVE else -4)
        if role in ("lookup", "target"):
            arguments[name] = data.draw(views(own, (5,), elements))
        elif role == "scalar":
            eighths = st.integers(1, 7).map(lambda k: np.float64(k / 8))
            arguments[name] = data.draw(eighths if types.is_float(own) else elements)
        elif role != "out":
            shape = shapes.result_shape if role == "inout" else next(own_shapes)
            is_index = (name, own) == ("k", "i64")
            arguments[name] = data.draw(
                views(own, shape, st.integers(-5, 4) if is_index else elements)
            )
    return arguments


def draw_call(data, name, references, **limits):
    if name not in references:
        pytest.skip(f"there is no reference for {name}")
    op = binding.ops[name]
    t, count = data.draw(st.sampled_from(list(op.types))), op.roles.count("in")
    if count:
        shapes = data.draw(
            hnp.mutually_broadcastable_shapes(num_shapes=count, max_dims=4, **limits)
        )
    else:
        shapes = hnp.BroadcastableShapes((), (data.draw(st.integers(2, 40)),))
    return op, t, shapes.result_shape, draw_arguments(data, op, t, shapes)


def widened(arguments):
    return {name: types.widen(np.array(value)) for name, value in arguments.items()}


@pytest.mark.parametrize("name", names_of("MAP"))
@repeatable
@given(data=st.data())
def test_maps(name, data):
    _, t, shape, arguments = draw_call(data, name, REFERENCES, min_side=0, max_side=5)
    known = widened(arguments) | {"n": int(np.prod(shape)), "t": t}
    wanted = REFERENCES[name](*(known[p] for p in inspect.signature(REFERENCES[name]).parameters))
    accepted = inspect.signature(ops[name]).parameters
    options = {key: value for key, value in {"dtype": t, "shape": shape}.items() if key in accepted}
    got = ops[name](**arguments, **options)
    for result, expected in zip(
        *((got, wanted) if isinstance(wanted, tuple) else ([got], [wanted])), strict=True
    ):
        assert result.shape == shape
        check(result, expected)


def lines_of(array, shape, axes):
    """A row for each result, with the folded axes laid along it."""
    moved = np.moveaxis(np.broadcast_to(array, shape), axes, range(-len(axes), 0))
    return moved.reshape(-1, int(np.prod([shape[axis] for axis in axes])))


def check_fold(got, wanted):
    if isinstance(wanted, Near):
        check(got, Near(wanted.value, 4 * wanted.ulps, np.maximum(wanted.scale, 1)))
    elif types.is_float(types.NAME[got.dtype]):
        check(got, Near(wanted, 32))  # a product is rounded at each step
    else:
        assert_same(got, np.asarray(wanted).astype(got.dtype))


@pytest.mark.parametrize("name", names_of("REDUCE", "SCAN"))
@repeatable
@given(data=st.data())
def test_folds_along_any_axes(name, data):
    op, t, shape, arguments = draw_call(data, name, FOLD_REFERENCES, min_dims=1, max_side=3)
    if op.kind == "SCAN":
        axes = (data.draw(st.integers(0, len(shape) - 1)),)
        own_type = {"dtype": t} if name == "cumsum" else {}
        got = lines_of(ops[name](**arguments, **own_type, axis=axes[0] - len(shape)), shape, axes)
    else:
        axes, keepdims = data.draw(hnp.valid_tuple_axes(len(shape))), data.draw(st.booleans())
        got = ops[name](**arguments, axis=axes, keepdims=keepdims)
        assert got.shape == np.zeros(shape).sum(axes, keepdims=keepdims).shape
        axes, got = sorted(axis % len(shape) for axis in axes), got.reshape(-1)
    inputs = [lines_of(array, shape, axes) for array in widened(arguments).values()]
    for at in range(len(got)):
        check_fold(got[at, ...], FOLD_REFERENCES[name](*(lines[at] for lines in inputs)))


@pytest.mark.parametrize("name", names_of("SCATTER"))
@repeatable
@given(data=st.data())
def test_scatters(name, data):
    op, _, shape, arguments = draw_call(data, name, FOLD_REFERENCES, max_side=2)
    flat = [
        np.broadcast_to(value, shape).ravel() if role == "in" else value
        for role, value in zip(op.roles, widened(arguments).values(), strict=True)
    ]
    wanted, got = FOLD_REFERENCES[name](*flat), ops[name](**arguments)
    check(got, Near(wanted, 0) if wanted.dtype == np.float64 else wanted)
