"""What was written for the last release, or built by it, keeps working.

Its example projects and Python programs run beside today's, by `each_version_of`.
"""

import re
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from support import binding, release
from support.arrays import evaluate, given, poisoned
from support.compare import assert_same
from support.package import environment, opgen
from support.paths import BUILD, GENERATED, INCLUDE, ROOT, SKIPPED, built_with_cuda, run

pytestmark = pytest.mark.toolchain

TAKEN_WORDS = ROOT / "tests/lists/taken_words.def"
LISTS = [
    "ops.def",
    "examples/examples.def",
    "examples/projects/dsp.def",
    "examples/projects/stats.def",
    "examples/python/mish.def",
    "examples/python/step.def",
    "tests/lists/golden.def",
    "tests/lists/probe.def",
    TAKEN_WORDS,
]
PROGRAMS = [
    "demo.c",
    "distances.cpp",
    "every_pair.cpp",
    "named_body.cpp",
    "atomics.cu",
    "child_grid.cu",
    "function_pointer.cu",
    "lambda.cu",
    "switch.cu",
    "thrust.cu",
]


def interface(build, source, folder):
    """The operators in order, and the C header: each typed function, with its documentation."""
    names = run(build / "gen/opgen", "--list", source).stdout.split()
    run(build / "gen/opgen", "-o", folder, source)
    return names, re.findall(r"^(?:///|OPGEN_API).*", (folder / "ops.h").read_text(), re.M)


@pytest.mark.parametrize("name", LISTS, ids=lambda name: Path(name).name)
def test_a_list_gives_the_same_operators_and_compiles(name, tmp_path):
    source = release.sources() / name
    then = interface(release.build(), source, tmp_path / "then")
    assert interface(BUILD, source, tmp_path) == then and all(then)
    whole = "".join(f'#include "{path.name}"\n' for path in tmp_path.glob("*.cpp"))
    (tmp_path / "whole.cc").write_text(whole)
    flags = ["-fsyntax-only", "-I", INCLUDE, "-I", source.parent]
    run("c++", "-std=c++17", *flags, "whole.cc", cwd=tmp_path)
    run("cc", *flags, "ops.c", cwd=tmp_path)


def test_the_shipped_list_keeps_every_function(tmp_path):
    _, then = interface(release.build(), release.sources() / "ops.def", tmp_path)
    today = (GENERATED / "ops.h").read_text().splitlines()
    assert [line for line in then if line.startswith("OPGEN_API") and line not in today] == []


def test_words_that_a_list_has_taken_stay_its_own(tmp_path):
    ops = opgen.build(TAKEN_WORDS, cache=tmp_path, cuda=False)
    one = np.ones(1, np.float32)
    assert ops.arguments(one, one, 1, 1, 1, 1) == 6
    assert {name: ops[name](one).item() for name in ops if name != "arguments"} == {
        "twice_backward": 2,
        "thrice": 3,
        "chosen": 4,
        "helpers": 17,
        "calls_each": 2,
        "each": 5,
        "where": 6,
        "softmax": 7,
        "instances": 8,
        "fields": 9,
    }


@pytest.fixture(scope="module")
def example(request, tmp_path_factory):
    source = release.sources() / "examples" / request.param
    if source.suffix == ".cu" and not built_with_cuda():
        pytest.skip("built without CUDA")
    program = tmp_path_factory.mktemp("example") / source.stem
    nvcc = ["nvcc", "-std=c++17", "-arch=sm_75", "--extended-lambda"]
    nvcc += ["-rdc=true"] * (source.stem == "child_grid")
    compiler = {".c": ["cc"], ".cpp": ["c++", "-std=c++17"], ".cu": nvcc}[source.suffix]
    flags = ["-I", INCLUDE, "-I", GENERATED, "-I", source.parents[1], "-L", BUILD]
    run(*compiler, source, *flags, "-lops", "-lmy", "-lopgen", "-lm", "-o", program)
    return program


@pytest.mark.parametrize("example", PROGRAMS, indirect=True)
def test_an_example_compiles_unchanged_and_passes(example):
    result = run(example, env={"LD_LIBRARY_PATH": str(BUILD)}, check=False)
    if result.returncode == SKIPPED:
        pytest.skip(f"it compiled, but there is {result.stdout.strip()}")
    assert result.returncode == 0 and "WRONG" not in result.stdout, result.stdout + result.stderr


def test_the_runtime_keeps_every_symbol():
    def exported(build):
        return set(run("nm", "-Dj", "--defined-only", build / "libopgen.so.0").stdout.split())

    assert exported(BUILD) >= exported(release.build()) > {"opgen_call"}


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The released library, beside today's runtime."""
    folder = tmp_path_factory.mktemp("installed")
    shutil.copy(release.build() / "libold.so", folder)
    shutil.copy(BUILD / "libopgen.so.0", folder)
    return folder


def test_a_released_library_runs_under_todays_runtime(installed, queue):
    old, n = binding.Library("old", installed), 300_000
    x = np.random.default_rng(0).integers(0, 9, n).astype(np.int32)
    assert_same(evaluate(queue, old["ema"], "f16", [4, 8], [8, 0], 0.75), [5, 6])
    assert_same(evaluate(queue, old["offsets"], "i32", x), np.cumsum(x) - x)
    counts = evaluate(queue, old["count_at"], "i32", [0] * 9, x.astype(np.int64))
    assert_same(counts, np.bincount(x).astype(np.int32))
    lo, hi = poisoned(queue, "f32", ()), poisoned(queue, "f32", ())
    old["span"].typed(queue, "f32", given(queue, "f32", x), lo, hi, n=n)
    assert (lo.read(), hi.read()) == (0, 8)
    assert str(release.FOLDER) not in Path("/proc/self/maps").read_text()


def test_a_released_library_runs_under_todays_python_package():
    """Where it was built, beside the runtime of its own release."""
    code = f"""if True:
        import numpy, opgen
        old = opgen.load({str(release.build() / "libold.so")!r})
        x = numpy.arange(6, dtype="f").reshape(2, 3)
        print(*old.span(x, axis=1), old.ema(x[0], x[1], beta=0.5), old.ema.__doc__.split(".")[0])
    """
    output = run(sys.executable, "-c", code, env=environment(release.FOLDER)).stdout
    assert output == "[0. 3.] [2. 5.] [1.5 2.5 3.5] Moves the average m towards g\n"
