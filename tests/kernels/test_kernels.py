"""KERNEL entries, the device-side header, and the examples."""

import ctypes as c
import shutil
import struct

import numpy as np
import pytest
from support import types
from support.arrays import given, poisoned, upload
from support.binding import DEVICE_ERROR, TYPE_ERROR, UNSUPPORTED, VALUE_ERROR, ops, probe
from support.compare import assert_same
from support.paths import BUILD, GENERATED, INCLUDE, ROOT, needs_cuda_build, run, run_program
from support.refusal import refused

EXAMPLES = sorted(
    path.stem
    for folder in ("examples", "examples/instances")
    for path in (ROOT / folder).glob("*.c[up]*")
    if "int main(" in path.read_text()
)
TERMS = {
    "pairwise_mul": np.multiply,
    "pairwise_absdiff": lambda x, y: np.abs(x - y),
    "pairwise_sqdiff": lambda x, y: (x - y) ** 2,
    "pairwise_min": np.minimum,
}


def test_a_pair_is_an_operator_with_the_functors_scalars_in_its_place():
    op = probe["each_scaled"]
    assert (op.kind, list(op.types)) == ("KERNEL", ["f16", "f32"])
    assert op.names == ["f_by_", "from", "to", "count", "f_by", "threads", "bytes"]
    assert op.roles[:3] == ["scalar", "const pointer", "pointer"]
    assert probe["hosted_scaled"].types == {"f32": [None, "i32", "f32"]}


def test_a_kernel_is_refused_on_the_cpu(cpu):
    with refused(UNSUPPORTED, "hosted_scaled: it runs only on a GPU"):
        probe["hosted_scaled"].typed(cpu, "f32", None, 0, 1.0)


@pytest.mark.gpu
@pytest.mark.parametrize(
    ("name", "t"), [(op.name, t) for op in ops.operators if op.kind == "KERNEL" for t in op.types]
)
def test_shipped_kernel_matches_its_reference(gpu, name, t):
    if name not in TERMS:
        pytest.skip(f"{__name__} has no reference for {name}")
    rng = np.random.default_rng(0)
    x, y = (types.array(t, rng.integers(-9, 9, (rows, 37))) for rows in (131, 270))
    sums = poisoned(gpu, t, (131, 270))
    ops[name](gpu, upload(gpu, x), upload(gpu, y), sums, 131, 270, 37)
    assert np.array_equal(sums.read(), TERMS[name](x[:, None], y).sum(axis=-1))


@pytest.mark.gpu
@pytest.mark.parametrize("t", ["f16", "f32"])
def test_typed_calls_tensors_and_bare_pointers(gpu, t):
    op, x, y = probe["each_scaled"], given(gpu, t, [1, 2]), poisoned(gpu, t, 2)
    op.typed(gpu, t, 3.0, x, y, 2, 0.5, 32, 0)
    assert_same(y.read(), [3.5, 6.5])
    op(gpu, 4, x, y, 2, 0, 32, 60_000)  # more shared memory than CUDA gives unasked
    assert_same(y.read(), [4, 8])
    pointers = c.c_void_p(x.address), c.c_void_p(y.address)
    op(gpu, 5, *pointers, 2, 0, 32, 0, type=t)
    op(gpu, 6, *pointers, 0, 0, 32, 0, type=t)  # an empty grid
    assert_same(y.read(), [5, 10])
    with refused(TYPE_ERROR, "no tensor settles the type"):
        op(gpu, 5, *pointers, 2, 0, 32, 0)


@pytest.mark.gpu
def test_a_refused_launch_names_the_operator(gpu):
    op, x = probe["each_scaled"], given(gpu, "f32", [1, 2, 3])
    with refused(DEVICE_ERROR, "each_scaled: invalid"):
        op(gpu, 2, x, x, 3, 0, 9999, 0)
    with refused(VALUE_ERROR, "each_scaled: its grid, block or shared size is negative"):
        op(gpu, 2, x, x, -100, 0, 32, 0)
    with refused(VALUE_ERROR, "each_scaled: an integer does not fit"):
        op(gpu, 2, x, x, 2**32 + 1, 0, 32, 0)
    with refused(VALUE_ERROR, "each_scaled: 'from' must be contiguous"):
        op(gpu, 2, x[::2], x, 2, 0, 32, 0)
    op(gpu, 2, x, x, 3, 0, 32, 0)
    assert_same(x.read(), [2, 4, 6])


@pytest.mark.gpu
def test_a_host_function_may_fail_in_any_way(gpu):
    op, x = probe["hosted_scaled"], given(gpu, "f32", [1])
    for way, message in [(1, "threw: on purpose"), (2, "invalid"), (3, "operation not supported")]:
        with refused(DEVICE_ERROR, f"hosted_scaled: {message}"):
            op(gpu, x, way, 1)
    op(gpu, x, 0, 7)
    assert_same(x.read(), [7])


@pytest.mark.gpu
@pytest.mark.parametrize("t", ["f16", "f32"])
def test_the_kernels_of_one_source_file_share_its_constant(gpu, t):
    speed, step = poisoned(gpu, t, 1), c.create_string_buffer(struct.pack("di4x", 0.5, 2))
    probe["set_gravity"].typed(gpu, "f32", 9.8)
    probe["fall_scaled"].typed(gpu, t, speed, c.addressof(step), 1.0, False)
    assert_same(speed.read(), types.array(t, [9.8]))
    assert probe.shared.probe_set_gravity(c.c_float(2)) == 0
    probe["fall_scaled"](gpu, speed, c.cast(step, c.c_void_p), 3.0, 1)
    assert_same(speed.read(), [-6])
    with refused(VALUE_ERROR, "fall_scaled: 'step' is NULL"):
        probe["fall_scaled"].typed(gpu, t, speed, None, 1.0, False)


@pytest.mark.gpu
@pytest.mark.toolchain
@pytest.mark.parametrize("name", EXAMPLES)
def test_example(name):
    output = run_program(f"examples/{name}")
    assert "correct" in output and "WRONG" not in output
    if name == "named_body":
        assert all(f"hello from {number}\n" in output for number in (10, 11, 12))
    if not shutil.which("compute-sanitizer"):
        pytest.skip("it passed, but there is no compute-sanitizer to run it under")
    assert "ERROR SUMMARY: 0 errors" in run("compute-sanitizer", BUILD / "examples" / name).stdout


def test_functors_run_on_the_host():
    assert run_program("tests/functors") == "ok\n"


@pytest.mark.toolchain
@needs_cuda_build
@pytest.mark.parametrize(
    ("code", "advice"),
    [
        (
            "void f(float *x) { my::device::map(nullptr, [](float v) { return v; }, 1, x, x); }",
            "this lambda cannot run on the GPU: write [=] __device__",
        ),
        (
            "__global__ void f() { my::device::launch<float>({}, nullptr, 0, 1); }",
            "only under nvcc -rdc=true",
        ),
        ("int f() { return my::twice<int>{}(1); }", "does not list this type"),
    ],
    ids=["host lambda", "no rdc", "unlisted type"],
)
def test_misuse_of_the_device_header_says_what_to_do(tmp_path, code, advice):
    (tmp_path / "use.cu").write_text(f"#include <my.cuh>\n{code}\n")
    flags = ["-std=c++17", "--extended-lambda", "-I", INCLUDE, "-I", GENERATED]
    assert advice in run("nvcc", *flags, "-c", "use.cu", cwd=tmp_path, check=False).stderr
