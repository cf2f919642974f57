"""Forks, exits, and files that change under a process."""

import importlib.util
import pickle
import shutil
import sys
import textwrap

import numpy as np
import pytest
from support.frameworks import require
from support.package import environment, opgen, output_of, probe
from support.paths import run

pytestmark = pytest.mark.toolchain

GAIN = "MAP(gain, FLOATS, (in T x, out T y), y = 3 * x)\n"
ONE = np.ones(1, np.float32)
needs_jax = pytest.mark.skipif(not importlib.util.find_spec("jax"), reason="there is no JAX")


def run_lazily(folder, code, **settings):
    """In a Python that has built GAIN as `ops`, and that must end."""
    (folder / "ops.def").write_text(GAIN)
    first = "import numpy, opgen; ops = opgen.build('ops.def', lazy=True, cuda=False)\n"
    command = ["timeout", 200, sys.executable, "-c", first + textwrap.dedent(code)]
    return run(*command, cwd=folder, env=environment(folder) | settings).stdout


@needs_jax
def test_a_script_ends_though_it_never_reads_a_jitted_result(tmp_path):
    code = (
        "import jax; jax.jit(lambda x: ops.gain(x @ x))(jax.numpy.ones((900, 900))); print('end')"
    )
    assert run_lazily(tmp_path, code, JAX_PLATFORMS="cpu") == "end\n"


def test_a_fork_during_a_first_call_holds_no_lock(tmp_path):
    code = """
        import multiprocessing, threading, time
        first = threading.Thread(target=ops.gain, args=[numpy.ones(1, "f")])
        first.start()
        time.sleep(0.3)
        with multiprocessing.get_context("fork").Pool(2) as pool:
            results = pool.map(ops.gain, [numpy.ones(1, dtype) for dtype in "fd"])
            first.join()
            print(*results, ops.gain(numpy.ones(1, "e")))
    """
    assert run_lazily(tmp_path, code) == "[3.] [3.] [3.]\n"


@needs_jax
def test_a_jitted_call_leaves_no_thread_that_flushes_to_zero():
    code = """
        import jax, numpy
        tiny, ones = numpy.full(2**20, 1e-40, "f"), numpy.ones(2**20, "f")
        jax.jit(ops.mul)(ones, ones).block_until_ready()
        print(numpy.count_nonzero(ops.mul(tiny, ones)))
    """
    first = "import os; os.environ.update(JAX_PLATFORMS='cpu', OMP_NUM_THREADS='2')"
    assert output_of(first, code) == f"{2**20}\n"


def built(folder, text):
    (folder / "ops.def").write_text(text)
    return opgen.build(folder / "ops.def", cache=folder, cuda=False, progress=False)


def test_a_pickle_opens_after_its_list_has_been_edited_and_rebuilt(tmp_path):
    ops = built(tmp_path, GAIN + GAIN.replace("gain", "gone"))
    (tmp_path / "saved").write_bytes(pickle.dumps((ops, ops.gain, ops.gone, ONE)))
    built(tmp_path, GAIN.replace("3", "4"))
    use = "import pickle; m, f, g, x = pickle.load(open('saved', 'rb')); print(m.gain(f(x))); g(x)"
    result = run(sys.executable, "-c", use, cwd=tmp_path, env=environment(tmp_path), check=False)
    assert result.stdout == "[16.]\n" and "gone: its list has no such operator" in result.stderr


def test_load_gives_the_code_that_is_in_the_file_now(tmp_path):
    loaded = []
    for gain in "34":
        (tmp_path / "libops.so").unlink(missing_ok=True)
        shutil.copy(built(tmp_path, GAIN.replace("3", gain)).__file__, tmp_path / "libops.so")
        loaded.append(opgen.load(tmp_path / "libops.so"))
    assert [ops.gain(ONE) for ops in loaded] == [3, 4]


@pytest.mark.gpu
def test_a_failure_that_nothing_collects_is_printed_at_exit(tmp_path):
    require("torch", "gpu")
    code = f"import opgen, torch; opgen.load({probe.__file__!r}).vet_map(torch.zeros(1).cuda())"
    said = run(sys.executable, "-c", code, env=environment(tmp_path)).stderr
    assert said.count("vet_map: x is") == 1
