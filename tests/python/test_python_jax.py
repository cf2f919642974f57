"""Operators under jit, grad and vmap."""

import numpy as np
import pytest
from support.frameworks import require
from support.gradients import SMOOTH, call_of, trained, wanted_of
from support.package import model, opgen, ops
from support.paths import ROOT, run

jax = pytest.importorskip("jax", minversion="0.7")
jnp = jax.numpy
on_each_device = pytest.mark.parametrize(
    "device", ["cpu", pytest.param("gpu", marks=pytest.mark.gpu)], indirect=True
)


@pytest.fixture
def device(request):
    with jax.default_device(require("jax", request.param).devices(request.param)[0]):
        yield


@pytest.fixture
def x64():
    was = jax.config.jax_enable_x64
    jax.config.update("jax_enable_x64", True)
    yield
    jax.config.update("jax_enable_x64", was)


def assert_close(got, expected, tolerance=1e-5):
    for own, right in zip(jax.tree.leaves(got), jax.tree.leaves(expected), strict=True):
        assert own.shape == right.shape
        np.testing.assert_allclose(own, right, tolerance, tolerance, equal_nan=False)


def normal(*shape):
    return jnp.asarray(np.random.default_rng(shape).normal(size=shape), jnp.float32)


def function_of(name, seed=0):
    """Of its arrays, and those."""
    values, keywords = call_of(trained, name, seed)
    places = [at for at, (_, dtype) in enumerate(values) if dtype]

    def function(*arrays):
        given = dict(zip(places, arrays, strict=True))
        return trained[name](
            *(given.get(at, value) for at, (value, _) in enumerate(values)), **keywords
        )

    return function, [jnp.asarray(values[at][0], values[at][1]) for at in places], places


@on_each_device
@pytest.mark.parametrize("name", SMOOTH)
def test_every_gradient_under_jit_agrees_with_a_finite_difference(device, x64, name):
    function, arrays, places = function_of(name)
    rng, wanted = np.random.default_rng(2), wanted_of(name)
    steps = [
        rng.normal(size=own.shape) * (at in wanted) for at, own in zip(places, arrays, strict=True)
    ]

    @jax.jit
    def loss(t):
        moved = [
            (own + t * step).astype(own.dtype) if step.any() else own
            for own, step in zip(arrays, steps, strict=True)
        ]
        results = jax.tree.leaves(function(*moved))
        return sum(jnp.sin(own.astype(float)).sum() for own in results if own.dtype.kind == "f")

    is_coarse = any(own.dtype == jnp.float32 for own in arrays) or name in ("to_f32", "embed")
    h, tolerance = (1e-3, 3e-3) if is_coarse else (1e-7, 1e-5)
    assert_close(jax.jit(jax.grad(loss))(0.0), (loss(h) - loss(-h)) / (2 * h), tolerance)


@on_each_device
@pytest.mark.parametrize(
    "name", ["mul", "by_position", "numbered", "spread", "root_mean", "take", "add_at"]
)
def test_under_vmap_each_example_is_alone(device, x64, name):
    function, first, _ = function_of(name)
    examples = [function_of(name, seed)[1] for seed in range(3)]
    for chosen in [range(len(first)), *([at] for at in range(len(first)))]:
        own = [
            [e[at] if at in chosen else value for at, value in enumerate(first)] for e in examples
        ]
        stacked = [
            jnp.stack(column, -1) if at in chosen else column[0]
            for at, column in enumerate(zip(*own, strict=True))
        ]
        axes = [-1 if at in chosen else None for at in range(len(first))]
        expected = jax.tree.map(
            lambda *parts: jnp.stack(parts), *(function(*values) for values in own)
        )
        assert_close(jax.vmap(function, axes)(*stacked), expected)


@on_each_device
def test_transforms_compose(device):
    x, w = normal(2, 3, 64), normal(64)
    for transform in [
        lambda f: jax.vmap(jax.grad(lambda a, b: jnp.sin(f(a, b)).sum(), 1), (0, None)),
        lambda f: jax.grad(lambda a, b: jnp.sin(jax.vmap(f, (1, None))(a, b)).sum(), (0, 1)),
        lambda f: jax.vmap(jax.vmap(f, (0, None)), (0, None)),
        lambda f: jax.jacrev(f, 1),
        lambda f: jax.grad(
            lambda a, b: jax.lax.scan(jax.checkpoint(lambda c, r: (c + f(r, b), None)), a[0], a)[
                0
            ].sum(),
            1,
        ),
    ]:
        expected = transform(
            lambda a, b: a * jax.lax.rsqrt((a * a).mean(-1, keepdims=True) + 1e-6) * b
        )(x, w)
        assert_close(jax.jit(transform(trained.rms_norm))(x, w), expected, 1e-4)


@on_each_device
def test_it_is_ordered_with_the_work_around_it(device):
    def work(x):
        return jax.lax.fori_loop(0, 20, lambda _, own: ops.neg(own + 1) * -1, x)

    assert (jax.jit(work)(jnp.zeros(2**22)) == 20).all()


@on_each_device
@pytest.mark.parametrize("wrap", [lambda f: f, jax.jit], ids=["eager", "jit"])
def test_updated_arrays_come_back_as_new_ones(device, wrap):
    m, g = jnp.ones(3), normal(3)
    assert_close(wrap(lambda a, b: ops.ema(a, b, 0.5))(m, g), (1 + g) / 2)
    assert (m == 1).all()
    first, second = wrap(lambda a, b: ops.ema([a, b], [b, b], 0.5))(m, g)
    assert_close((first, second), ((1 + g) / 2, g))


@on_each_device
def test_integer_results_and_inputs_that_are_not_traced(device):
    x = normal(4, 5)
    assert_close(
        jax.jit(jax.grad(lambda a: a[0, ops.argmax(a[0])]))(x), jax.grad(lambda a: a[0].max())(x)
    )
    assert_close(jax.jit(lambda a: a + ops.neg(x))(x), 0 * x)
    assert_close(
        jax.jit(lambda a: ops.iota(1, shape=3, dtype="f32", like=a))(x), jnp.arange(1.0, 4)
    )


@on_each_device
@pytest.mark.parametrize("wrap", [lambda f: f, jax.jit], ids=["eager", "jit"])
def test_indices_and_seeds_of_32_bits(device, wrap):
    x, k, seed = jnp.arange(1.0, 4), jnp.array([2, 0, 2]), jnp.array(7)
    assert wrap(ops.take)(x, k).tolist() == [3, 1, 3]
    assert wrap(ops.add_at)(x, k, x).tolist() == [3, 2, 7]
    assert wrap(jax.grad(lambda a, b: trained.take(a, b).sum()))(x, k).tolist() == [1, 0, 2]
    assert wrap(lambda a, b: model.sample(a, b, 0.0))(x, seed) == 2
    dropped = wrap(lambda a, b: model.dropout(a, b, 0.5))(jnp.ones(50), seed)
    assert dropped.tolist() == model.dropout(np.ones(50, "f"), np.array(7), 0.5).tolist()


@on_each_device
def test_an_eager_update_compiles_nothing_for_a_new_scalar(device, caplog):
    m, g = ops.ema(jnp.ones(3), normal(3), 0.5), normal(3)
    with jax.log_compiles():
        results = [ops.ema(m, g, step / 8) for step in range(8)]
    assert not caplog.records
    assert_close(results[2], (m + 3 * g) / 4)


@on_each_device
def test_a_require_is_raised_under_jit(device):
    with pytest.raises((ValueError, RuntimeError), match="take: an index"):
        jax.jit(ops.take)(normal(3), jnp.array([3])).block_until_ready()
        opgen.sync()


def test_what_is_not_supported_raises():
    x = normal(3)
    with pytest.raises(RuntimeError, match="exp: 'x' requires a gradient.*no GRADIENT"):
        jax.grad(lambda a: ops.exp(a).sum())(x)
    with pytest.raises(RuntimeError, match="'k' requires a gradient.*constant"):
        jax.grad(lambda a: trained.recur(a, x).sum())(x)
    with pytest.raises(RuntimeError, match="exp_backward: 'x' requires a gradient"):
        jax.grad(jax.grad(trained.exp))(x[0])
    with pytest.raises(TypeError, match="forward-mode"):
        jax.jvp(trained.exp, (x,), (x,))
    with pytest.raises(TypeError, match="'beta' is a scalar, which cannot be traced"):
        jax.jit(ops.ema)(x, x, 0.5)
    with pytest.raises((ValueError, RuntimeError), match="rms_norm: 'w' has shape"):
        jax.jit(ops.rms_norm)(x, x[:2]).block_until_ready()


SAME_PLACES = {
    (
        "XlaFrame",
        "CallFrame",
    ): "functions=api context=ctx operands=args results=rets attributes=attrs",
    (
        "XlaFunctions",
        "Api",
    ): "new_error=XLA_FFI_Error_Create get_stream=XLA_FFI_Stream_Get "
    "get_device=XLA_FFI_DeviceOrdinal_Get",
    ("XlaBuffer", "Buffer"): "data=data rank=rank shape=dims",
    ("XlaBuffers", "Args"): "items=args",
    ("XlaAttributes", "Attrs"): "items=attrs",
    ("XlaArray", "Array"): "words=data",
    ("XlaFailure", "Error_Create_Args"): "message=message code=errc",
    ("XlaQuestion", "Stream_Get_Args"): "context=ctx answer=stream",
    ("XlaQuestion", "DeviceOrdinal_Get_Args"): "answer=device_ordinal",
    ("XlaExtension", "Metadata_Extension"): "type=extension_base.type metadata=metadata",
    ("XlaMetadata", "Metadata"): "version.minor=api_version.minor_version traits=traits",
}


@pytest.mark.toolchain
def test_the_interface_is_laid_out_as_in_xlas_own_header(tmp_path):
    lines = ['#include "xla_abi.h"', "#include <xla/ffi/api/c_api.h>"]
    for (own, theirs), members in SAME_PLACES.items():
        for a, b in (pair.split("=") for pair in members.split()):
            lines += [f"static_assert(offsetof({own}, {a}) == offsetof(XLA_FFI_{theirs}, {b}));"]
    (tmp_path / "same.cpp").write_text("\n".join(lines))
    folders = [f"-I{ROOT}/src/python/native", f"-I{jax.ffi.include_dir()}"]
    assert (
        run("c++", "-fsyntax-only", "-fpermissive", *folders, tmp_path / "same.cpp").returncode == 0
    )
