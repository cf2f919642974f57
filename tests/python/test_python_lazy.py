"""opgen.build(..., lazy=True)."""

import pickle
import re
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import binding
from support.arrays import evaluate
from support.package import environment, opgen
from support.paths import ROOT, run

pytestmark = pytest.mark.toolchain

GAIN = "MAP(gain, FLOATS, (in T x, out T y), y = 3 * x)\n"
BUMP = "MAP(bump, FLOATS, (inout T x), x += 1)\n"
BROKEN = "MAP(broken, f32, (in T x, out T y), y = oops)\n"
ONE = np.ones(1, np.float32)


@pytest.fixture
def build(tmp_path):
    def lazily(text, **options):
        (tmp_path / "ops.def").write_text(text)
        return opgen.build(
            tmp_path / "ops.def", cache=tmp_path, lazy=True, **options or {"cuda": False}
        )

    return lazily


@pytest.fixture
def compiled(capsys):
    return lambda: re.findall(r"opgen: (\w+ of \w+) .*\.c(?:pp|u)$", capsys.readouterr().err, re.M)


def test_a_type_is_compiled_once_when_it_is_first_called(build, compiled):
    ops = build(GAIN + BUMP)
    assert (list(ops), compiled()) == (["bump", "gain"], [])
    assert (ops.gain(ONE), compiled()) == (3, ["gain of f32"])
    assert (ops.gain(ONE.astype("d")), ops.gain(ONE), compiled()) == (3, 3, ["gain of f64"])
    assert (build("\n" + BUMP + GAIN).gain(ONE), compiled()) == (3, [])


def test_a_call_that_is_refused_or_empty_compiles_nothing(build, compiled):
    ops = build(GAIN)
    with pytest.raises(TypeError, match="'x' is i32"):
        ops.gain(ONE.astype("i"))
    with pytest.raises(ValueError, match="has shape"):
        ops.gain(np.ones(2, "f"), out=ONE.copy())
    assert (ops.gain(ONE[:0]).shape, compiled()) == ((0,), [])


def test_a_batch_runs_each_list_once_though_some_must_be_compiled(build):
    ops = build(BUMP)
    arrays = [ops.bump(np.zeros(1, "f")), np.zeros(1, "d"), np.zeros(1, "e")]
    ops.bump(arrays)
    assert arrays == [2, 1, 1]


def test_an_error_in_a_body_comes_at_its_call_and_spoils_no_other(build):
    ops = build(GAIN + BROKEN)
    for _ in range(2):
        with pytest.raises(opgen.BuildError, match=r"ops\.def:2:\d+: error: .oops."):
            ops.broken(ONE)
    assert ops.gain(ONE) == 3


def test_a_library_keeps_the_list_that_it_was_built_from(build):
    earlier, later = build(GAIN), build(GAIN.replace("3", "4"))
    assert (later.gain(ONE), earlier.gain(ONE)) == (4, 3)


def test_a_header_that_has_changed_since_the_build_is_never_mixed_in(build, tmp_path):
    header, text = tmp_path / "gain.h", 'INCLUDE("gain.h")' + GAIN.replace("3", "GAIN")
    header.write_text("#define GAIN 1")
    earlier = build(text)
    header.write_text("#define GAIN 2")
    with pytest.raises(opgen.BuildError, match="a header or a compiler has changed"):
        earlier.gain(ONE)
    assert build(text).gain(ONE) == 2
    header.write_text("#define GAIN 1")
    assert earlier.gain(ONE) == 1


def test_threads_and_processes_compile_once_between_them(build, compiled, tmp_path):
    ops = build(GAIN)
    (tmp_path / "saved").write_bytes(pickle.dumps((ops.gain, ONE)))
    use = "import pickle; f, x = pickle.load(open('saved', 'rb')); print(f(x))"
    with ThreadPoolExecutor(4) as pool:
        other = pool.submit(run, sys.executable, "-c", use, cwd=tmp_path, env=environment(tmp_path))
        assert list(pool.map(ops.gain, [ONE] * 3)) == [3] * 3
    assert other.result().stdout == "[3.]\n"
    assert len(compiled()) + other.result().stderr.count("ops_gain.cpp") == 1


def test_c_and_a_moved_copy_are_told_why_they_cannot_compile(build, tmp_path, cpu):
    moved = shutil.copy(build(GAIN).__file__, tmp_path / "libops.so")
    with pytest.raises(opgen.BuildError, match="moved from its cache"):
        opgen.load(moved).gain(ONE)
    with pytest.raises(binding.OpgenError, match="gain: its library is lazy"):
        evaluate(cpu, binding.Library("ops", tmp_path)["gain"], "f32", [1])


def every_kind(ops, xp):
    x = xp.asarray([3, 1, 2], dtype=xp.int32)
    assert ops.offsets(x).tolist() == [0, 3, 4]
    assert [array.tolist() for array in ops.take(x, shape=2, like=x)] == [[1, 3], [False, True]]
    assert [float(end) for end in ops.span(x.astype("f"))] == [1, 3]
    assert ops.count_at(xp.zeros(3, xp.int32), x.astype("q")).tolist() == [0, 1, 1]


def test_every_kind_on_the_cpu(build):
    every_kind(build(f'#include "{ROOT}/tests/lists/golden.def"'), np)


@pytest.mark.gpu
@pytest.mark.usefixtures("gpu")
def test_every_kind_on_the_gpu_and_within_a_capture(build):
    cupy = pytest.importorskip("cupy")
    ops = build(f'#include "{ROOT}/tests/lists/golden.def"\n{BUMP}', cuda=True)
    every_kind(ops, cupy)
    x = cupy.ones(5, "f")
    assert ops.apply_ema(3, x, 5, 0.25).tolist() == [1.5] * 5

    x = cupy.zeros(5, "f")
    cupy.cuda.runtime.deviceSynchronize()
    with cupy.cuda.Stream(non_blocking=True) as stream:
        stream.begin_capture()
        ops.bump(x)
        graph = stream.end_capture()
        graph.launch(), graph.launch()
        assert x.tolist() == [2] * 5
