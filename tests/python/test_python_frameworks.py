"""The same calls on the arrays of each framework, and what is peculiar to CuPy and JAX."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from support import types
from support.compare import assert_same
from support.frameworks import MAKERS, each_of, require
from support.package import ops, output_of, probe

EVERY = each_of(*MAKERS)
MUTABLE = each_of("numpy", "torch-cpu", "torch-gpu", "cupy-gpu")
JAX = each_of("jax-cpu", "jax-gpu")


@pytest.fixture
def arrays(request):
    return MAKERS[request.param]()


def on(frameworks):
    return pytest.mark.parametrize("arrays", frameworks, indirect=True)


@pytest.mark.parametrize(
    ("arrays", "t"),
    [
        pytest.param(*framework.values, t, marks=framework.marks)
        for framework in EVERY
        for t in types.ALL
        if not (framework.values == ("cupy-gpu",) and t.startswith("f8"))  # which CuPy lacks
    ],
    indirect=["arrays"],
)
def test_every_type_goes_in_and_comes_out(arrays, t):
    x = types.random_values(np.random.default_rng(0), t, (3, 70))
    if hasattr(arrays, "jax"):
        arrays.skip_unless_exported(x)
    wide = types.convert("f32", x.ravel()).reshape(x.shape)
    assert_same(arrays.get(ops.copy(arrays.put(x))), x)
    assert_same(arrays.get(ops.to_f32(arrays.put(x))), wide)
    narrowed = ops.from_f32(arrays.put(wide), dtype=arrays.put(x).dtype)
    assert_same(arrays.get(narrowed), types.convert(t, wide.ravel()).reshape(x.shape))


@on(EVERY)
def test_each_kind_of_call(arrays):
    host = np.random.default_rng(0).integers(-9, 9, (300, 500)).astype(np.float32)
    x = arrays.put(host)
    assert_same(arrays.get(ops.add(x.T, x[:, 7])), host.T + host[:, 7])
    assert_same(arrays.get(ops.argmax(x, axis=1)), host.argmax(1))
    assert_same(arrays.get(ops.cumsum(x[::2], axis=0)), host[::2].cumsum(0))
    assert_same(arrays.get(ops.neg(x[:0].reshape(0))), host[:0].ravel())
    lo, hi = probe.span(x, axis=0, keepdims=True)
    assert_same(arrays.get(hi), host.max(0, keepdims=True))
    assert_same(arrays.get(lo), host.min(0, keepdims=True))
    sums = ops.sum([x, x[1], x[2]])
    assert [arrays.get(s) for s in sums] == [host.sum(), host[1].sum(), host[2].sum()]
    assert_same(arrays.get(ops.iota(1, shape=3, dtype="i32", like=x)), [1, 2, 3])


@on(MUTABLE)
def test_views_are_written_where_they_lie(arrays):
    x = arrays.put(np.arange(6, dtype=np.float32))
    ops.neg(x[1::2], out=x[::2])
    ops.add_at(x[1::2], arrays.put(np.array([2, 2, -3])), x[:1])
    assert_same(arrays.get(x), [-1, 0, -3, 3, -5, 3])


@on(each_of("numpy", "cupy-gpu"))
def test_negative_strides(arrays):
    host = np.arange(12, dtype=np.int16).reshape(3, 4)
    assert_same(arrays.get(ops.copy(arrays.put(host)[::-1, ::-2])), host[::-1, ::-2])


@on(each_of("torch-gpu", "cupy-gpu"))
def test_a_kernel_takes_arrays_as_its_pointers(arrays):
    x, sums = arrays.put(np.array([[1.0, 2], [4, 6]])), arrays.put(np.zeros((2, 2)))
    assert ops.pairwise_sqdiff(x, x, sums, rows=2, columns=2, depth=2) is sums
    assert_same(arrays.get(sums), [[0, 25], [25, 0]])


def resident_bytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")


@pytest.mark.large
@on(MUTABLE)
def test_memory_stays_flat_over_a_million_calls(arrays):
    x, z = (arrays.put(np.ones(1024, np.float32)) for _ in range(2))

    def calls(count):
        for _ in range(count):
            ops.add(x, x, out=z)
        for _ in range(count // 20):
            ops.sum([x, z], axis=0)
        return resident_bytes()

    before = calls(20_000)
    assert calls(1_000_000) - before < 2**20


@on(each_of("cupy-gpu"))
def test_cupys_current_stream_is_used(arrays):
    cupy = arrays.cupy
    slow_fill = cupy.ElementwiseKernel(
        "float32 value",
        "float32 y",
        "for (auto t = clock64(); clock64() - t < 40000000;); y = value",
    )
    x = cupy.zeros(256, "float32")
    for value in range(1, 300):  # more streams than there are idle queues
        with cupy.cuda.Stream(non_blocking=True):
            slow_fill(value, x) if value < 4 else x.fill(value)
            assert ops.sum(x).get() == 256 * value


def wait_for_a_slow_kernel(cupy):
    """Returns an event that comes about half a second from now."""
    code = "for (auto t = clock64(); clock64() - t < 1000000000;); y = 0"
    with cupy.cuda.Stream(non_blocking=True) as stream:
        cupy.ElementwiseKernel("", "float32 y", code)(size=1)
        return stream.record()


@on(each_of("cupy-gpu"))
@pytest.mark.parametrize("ends", ["stream", "thread"])
def test_work_outlives_its_stream_or_its_thread(arrays, ends):
    cupy = arrays.cupy
    x, totals = cupy.ones(2**22, "float32"), cupy.zeros((3, 2, 50), "float32")
    running = cupy.empty((3, x.size), "float32")

    def queue_folds(at, start):
        with (
            cupy.cuda.Stream(non_blocking=True)
            if ends == "stream"
            else cupy.cuda.Stream.ptds as stream
        ):
            stream.wait_event(start)
            for turn in range(totals.shape[2]):
                ops.sum(x, out=totals[at, 0, turn])
                ops.amax(ops.cumsum(x, out=running[at]), out=totals[at, 1, turn])

    for _ in range(2):  # the first round also waits for kernels to load
        totals.fill(0)
        cupy.cuda.Device().synchronize()
        start = wait_for_a_slow_kernel(cupy)
        for at in range(len(totals)):
            with ThreadPoolExecutor(1) as thread:
                thread.submit(queue_folds, at, start).result()
        cupy.cuda.Device().synchronize()
        assert (totals == x.size).all()


@on(JAX)
def test_an_index_can_be_used_in_jaxs_32_bit_mode(arrays):
    x = arrays.put(np.array([[3, 9, 4], [8, 1, 2]], np.float32))
    assert x[0][ops.argmax(x[0])] == 9
    assert x[0][ops.argmax(x, axis=1)].tolist() == [9, 3]
    assert int(np.asarray(ops.sum(arrays.put(np.full(4, 2**30, np.int32))))) == 2**32


@on(each_of("numpy"))
def test_a_read_only_array_can_be_read(arrays):
    x = np.broadcast_to(np.float32(2), (2, 3))
    assert_same(ops.neg(x), np.full((2, 3), -2, np.float32))
    with pytest.raises(ValueError, match="neg: 'y' is read-only"):
        ops.neg(np.ones(2, np.uint8).view("i1"), out=np.frombuffer(b"ab", "i1"))


@pytest.mark.parametrize(
    ("name", "array", "older", "oldest"),
    [
        ("numpy", "numpy.ones(1)", "1.22.4", "1.23"),
        ("torch", "torch.ones(1)", "2.3.1+cpu", "2.4"),
        ("jax", "jax.numpy.ones(1)", "0.4.30", "0.4.38"),
        pytest.param("cupy", "cupy.ones(1)", "12.3.0", "13.0", marks=pytest.mark.gpu),
    ],
)
def test_a_framework_that_is_too_old_is_named(name, array, older, oldest):
    require(name, "gpu" if name == "cupy" else "cpu")
    code = f"""
        x, {name}.__version__ = {array}, "{older}"
        try:
            ops.neg(x)
        except RuntimeError as error:
            print(error)
    """
    message = f"neg: 'x' is from {name} {older}, and opgen needs {oldest} or later\n"
    assert output_of(f"import {name}", code) == message


@on(JAX)
def test_jax_arrays_are_never_written(arrays):
    x = arrays.put(np.ones(3, np.float32))
    with pytest.raises(ValueError, match="neg: 'y' is read-only"):
        ops.neg(x, out=x)
    if arrays.jax.__version_info__ < (0, 7):
        with pytest.raises(RuntimeError, match="needs JAX 0.7"):
            arrays.jax.jit(ops.neg)(x)
    assert arrays.get(ops.ema(x, x + 1, 0.5)).tolist() == [1.5] * 3
    assert arrays.get(ops.sum(x)) == 3
    assert arrays.get(x).sum() == 3 and arrays.jax.numpy.zeros((), x.dtype, device=x.device) == 0


@on(JAX)
def test_jaxs_own_work_is_in_order_with_ours(arrays):
    x = arrays.put(np.full((1024, 1024), 1 / 1024, np.float32))
    for scale in range(1, 5):
        assert arrays.get((ops.neg(x @ x @ x * scale) * 1024).mean()) == -scale
