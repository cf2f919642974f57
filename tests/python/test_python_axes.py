"""Further axes, defaults and opaque values, from Python."""

import ctypes
import inspect
import shutil
import struct

import numpy as np
import pytest
from support.compare import assert_same
from support.frameworks import require
from support.package import opgen, probe
from support.paths import BUILD, ROOT

mixed = opgen.load(BUILD / "libmixed.so")
X = np.array([2, 300], np.float32)


def test_dtype_names_the_type_that_the_inputs_leave_open():
    narrow = mixed.cast(X, dtype=np.uint8)
    assert (narrow.dtype, narrow.tolist()) == (np.uint8, [2, 255])
    assert mixed.cast(X, out=np.zeros(2, "q")).tolist() == [2, 300]
    with pytest.raises(TypeError, match="must name one of these"):
        mixed.cast(X)


def test_the_arrays_pick_every_type():
    assert mixed.rms(np.array([2, 4], "e"), np.array([4, 1], "f")) == 4


def test_a_value_axis_is_a_keyword_and_a_scalar_has_its_default():
    assert (
        str(inspect.signature(probe.raised))
        == "(x, scale=0.5, P=<required>, *, out=None, order='C')"
    )
    assert_same(probe.raised(X, P=2), [2, 45_000])
    assert_same(probe.raised(X, 1, 3), [8, 27e6])
    with pytest.raises(TypeError, match="missing 1 required argument: 'P'"):
        probe.raised(X)
    with pytest.raises(ValueError, match="'P' is 7; .* can be: 2, 3"):
        probe.raised(X, P=7)


@pytest.mark.toolchain
@pytest.mark.parametrize("lazy", [False, True])
def test_enumerators_tuples_defaults_and_literals(tmp_path, lazy):
    (tmp_path / "mode.h").write_text("namespace ops { enum class Mode { up = 1, down = -4 }; }")
    (tmp_path / "ops.def").write_text("""
        INCLUDE("mode.h", global)
        MAP(step, i64, (inout T x, T by = 1 << 40),
            each(ops::Mode M, ops::Mode::up, ops::Mode::down),
            x += M == ops::Mode::up ? by : -by)
        MAP(tenth, f32, (in T x, out U y), each(U, f32, f64), y = x * 0.1)
        SCAN(total, bool, (in A x, out B y), each((A, B), (u8, i32), (f16, f64)), combine(add))
    """)
    ops = opgen.build(tmp_path / "ops.def", cache=tmp_path, cuda=False, lazy=lazy)
    assert ops.step(np.zeros(1, "q"), M=-4) == -(2**40)
    with pytest.raises(ValueError, match=r"ops::Mode::down \(-4\), ops::Mode::up \(1\)"):
        ops.step(np.zeros(1, "q"), M=0)
    assert ops.tenth(np.ones(1, "f"), dtype="f64").tolist() == [0.1]
    assert ops.total(np.full(2, 200, "B")).tolist() == [200, 400]
    assert ops.total(np.ones(1, "e")).dtype == np.float64


def test_a_kernel_with_no_array_is_placed_by_like():
    assert str(inspect.signature(probe.set_gravity)) == "(value, *, like=None)"
    with pytest.raises(RuntimeError, match="set_gravity: it runs only on a GPU"):
        probe.set_gravity(1, like=X)


class Step(ctypes.Structure):
    _fields_ = [("seconds", ctypes.c_double), ("count", ctypes.c_int)]


@pytest.mark.gpu
@pytest.mark.parametrize("lazy", [False, pytest.param(True, marks=pytest.mark.toolchain)])
def test_an_opaque_value_is_bytes_of_its_size(tmp_path, lazy):
    torch, ops = require("torch", "gpu"), probe
    if lazy and not shutil.which("nvcc"):
        pytest.skip("there is no nvcc")
    if lazy:
        ops = opgen.build(ROOT / "tests/lists/probe.def", cache=tmp_path, lazy=True)
    speed = torch.zeros(1, device="cuda")
    ops.set_gravity(4, like=speed)
    ops.fall_scaled(speed, Step(0.5, 3), 1, IS_UP=False)
    assert speed.item() == 6
    ops.fall_scaled(speed, struct.pack("di4x", 1, 2), 1, IS_UP=True)
    assert speed.item() == -8
    with pytest.raises(ValueError, match="'step' has 12 bytes, and its type has 16"):
        ops.fall_scaled(speed, struct.pack("di", 1, 2), 1, IS_UP=True)
    with pytest.raises(TypeError, match="'step' must be bytes"):
        ops.fall_scaled(speed, 3, 1, IS_UP=True)
