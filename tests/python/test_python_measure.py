"""opgen.measure and opgen.define."""

import numpy as np
import pytest
from support.package import opgen, ops, probe


@pytest.fixture
def xp(device, request):
    if device == "cpu":
        return np
    request.getfixturevalue("gpu")
    return pytest.importorskip("cupy")


def test_it_counts_the_bytes_that_must_move_and_names_the_kernels(xp, capsys):
    x = xp.ones((512, 1024), "f")
    found = opgen.measure(ops.add, x, xp.broadcast_to(x[0], x.shape))
    assert found.bytes == 2 * x.nbytes + x[0].nbytes
    assert found.microseconds > 0 and found.share_of_copy > 0
    (kernel,) = found.kernels
    assert (kernel.name == "map_specialized") == (xp is not np) == (not kernel.why_not_specialized)
    assert capsys.readouterr().out == f"{found}\n" and "4,198,400 bytes" in str(found)
    assert opgen.measure(ops.sum, x, axis=0).bytes == x.nbytes + x[0].nbytes


def test_it_leaves_alone_all_that_the_call_would_write(xp):
    x, out, sums = xp.ones(8, "f"), xp.zeros(8, "f"), xp.zeros(3, "f")
    assert opgen.measure(ops.neg, [x, x], out=[out, xp.zeros(8, "f")]).bytes == 128
    assert opgen.measure(ops.add_at, sums, xp.zeros(8, "q"), x).bytes == 2 * 12 + 64 + 32
    assert not out.any() and not sums.any()


def test_a_select_moves_only_what_it_keeps(xp):
    assert opgen.measure(probe.nonzero, xp.asarray([0, 1, 0, 0], "B")).bytes == 4 + 1 + 8


def test_it_takes_tensors_that_require_a_gradient():
    x = pytest.importorskip("torch").ones(4, requires_grad=True)
    assert opgen.measure(ops.neg, x).bytes == 32


def test_it_refuses_what_the_call_would_and_what_is_no_operator():
    with pytest.raises(ValueError, match="shape"):
        opgen.measure(ops.add, np.ones(2), np.ones(3))
    with pytest.raises(TypeError, match="takes an operator"):
        opgen.measure(np.add, 1, 2)


@pytest.mark.toolchain
def test_define_builds_a_string_lazily(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "gain.h").write_text("#define GAIN 3")
    text = 'INCLUDE("gain.h") // é\nMAP(gain, f64, (in T x, out T y), y = GAIN * x)\n'
    text += "MAP(bad, f64, (inout T x), x = oops)"
    defined = opgen.define(text, cache=tmp_path / "cache", cuda=False)
    assert defined.gain(np.ones(1)) == 3
    assert opgen.define(text, cache=tmp_path / "cache", cuda=False) is defined
    with pytest.raises(opgen.BuildError, match=r"defined\.def:3:\d+: error"):
        defined.bad(np.ones(1))
