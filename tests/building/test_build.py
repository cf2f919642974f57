"""The add-a-line workflow, and builds for other GPUs than the one at hand."""

import json
import re
import shutil

import numpy as np
import pytest
from support import binding, types
from support.arrays import evaluate
from support.compare import assert_same
from support.effort import effort
from support.paths import ROOT, needs_nvcc, run
from support.project import Project
from support.refusal import refused

pytestmark = pytest.mark.toolchain

FIRST = "MAP(first, f32, (in T x, out T y), y = helper(x))\n"
ADDED = "MAP(added, (f16, f32), (in T x, out T y), y = 3 * x)\n"
LAST = "MAP(last, f32, (in T x, out T y), y = -x)\n"


def sources(stem, has_cuda=True):
    return [f"{stem}.cpp", f"{stem}.cu"][: 1 + has_cuda]


def test_adding_a_line_compiles_only_that_operator(tmp_path):
    """The next test has the .cu files."""
    has_cuda = effort(False, bool(shutil.which("nvcc")))
    header, inner = tmp_path / "types.h", tmp_path / "inner.def"
    header.write_text("OPGEN_FN float helper(float x) { return x + 1; }")
    inner.write_text("// more\n")
    start = 'INCLUDE("types.h")\n#include "inner.def"\n'
    project = Project(tmp_path, "mine", start + FIRST, *["-Dcuda=disabled"] * (not has_cuda))
    assert project.compile() == ["mine.c", *sources("mine_first", has_cuda)]
    assert project.compile() == []

    project.list.write_text(start + ADDED + FIRST)
    assert project.compile() == ["mine.c", *sources("mine_added", has_cuda)]

    inner.write_text("// more\nMAP(broken, f23, (), ;)")
    failure = run("meson", "compile", "-C", project.build, check=False)
    assert failure.returncode != 0
    assert "inner.def:2: error: unknown type 'f23'" in failure.stdout + failure.stderr
    inner.write_text("// more\n" + LAST)
    assert project.compile() == ["mine.c", *sources("mine_last", has_cuda)]

    header.write_text("OPGEN_FN float helper(float x) { return x + 2; }")
    assert set(sources("mine_first", has_cuda)) <= set(project.compile())
    assert project.compile() == []

    mine, queue = (
        binding.Library("mine", project.build),
        binding.Queue(binding.AUTO if has_cuda else binding.CPU),
    )
    assert_same(evaluate(queue, mine["added"], "f16", [1, 2]), [3, 6])
    assert_same(evaluate(queue, mine["first"], "f32", [1, 2]), [3, 4])


@needs_nvcc
def test_a_kernel_and_its_functors_are_rebuilt_apart(tmp_path):
    kernel = tmp_path / "kernel.cuh"
    kernel.write_text("template <class F> __global__ void each(float *x, F f) { *x = f(*x); }")
    start = '\nKERNEL(each, f32, (T *x, T f(T)), from("kernel.cuh"), grid(1), block(1))\n'
    project, tables = Project(tmp_path, "mine", start + LAST), ["mine-program.c", "mine.c"]
    assert project.compile() == [*tables, "mine_each_last.cu", *sources("mine_last")]

    project.list.write_text(start + ADDED + LAST)
    assert project.compile() == [*tables, *sources("mine_added"), "mine_each_added.cu"]

    kernel.write_text(kernel.read_text().replace("f(*x)", "f(f(*x))"))
    assert project.compile() == ["mine-program.c", "mine_each_added.cu", "mine_each_last.cu"]


@pytest.mark.gpu
def test_code_for_an_older_gpu_gives_the_same_results(tmp_path, gpu):
    text = "MAP(narrow, (f16, bf16, FP8), (in f32 x, out T y), y = min(x, highest<f32>()))\n"
    project = Project(tmp_path, "older", text + LAST, "-Dgpu_arch=75")
    project.compile()
    older = binding.Library("older", project.build)
    x = np.random.default_rng(0).integers(0, 2**32, 100_000, dtype=np.uint32).view(np.float32)
    x = np.append(x, types.edge_values("f32"))
    for t in types.NARROW:
        assert_same(evaluate(gpu, older["narrow"], t, x), types.convert(t, x))

    # Such code has no wait of its own, so it must not be started early.
    n = 2**18
    address = gpu.alloc(4 * n)
    for value in range(200):
        binding.ops["fill"].typed(gpu, "f32", address, float(value), n=n)
        older["last"].typed(gpu, "f32", address, address, n=n)
    result = np.empty(n, np.float32)
    gpu.copy(result.ctypes.data, address, result.nbytes)
    gpu.free(address)
    assert_same(result, np.full(n, -199, np.float32))


@pytest.mark.gpu
def test_code_for_a_newer_gpu_is_an_error_that_names_the_option(tmp_path, gpu):
    capability = run("nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader").stdout
    own = int(capability.split()[0].replace(".", ""))
    if own >= 120:
        pytest.skip("nvcc knows no newer GPU than this one")
    project = Project(tmp_path, "newer", LAST, "-Dgpu_arch=120")
    project.compile()
    with refused(binding.UNSUPPORTED, f"last: built for sm_120.*sm_{own}.*-Dgpu_arch={own}"):
        evaluate(gpu, binding.Library("newer", project.build)["last"], "f32", [1])
    assert_same(evaluate(gpu, binding.ops["neg"], "f32", [1]), [-1])


@needs_nvcc
def test_each_architecture_compiles_without_a_warning(tmp_path):
    text = """
INCLUDE("pair.h")
MAP(narrow, f8e5m2, (in bf16 x, in f8e4m3 y, in f16 z, out T r), r = max(x, y) + z)
REDUCE(total, f16, (in T x, out T r), combine(add))
SCAN(running, f32, (in T x, out T y), combine(max))
SCATTER(add_at, bf16, (target T sums, in i64 k, in T x), at(k), load(x), combine(add))
SELECT(positive, f32, (in T x, out T y, out i64 count), keep(x > 0))
ROW(centre, f32, (in T x, out T y), y = x - row_mean(x))
"""
    (tmp_path / "pair.h").write_text("constexpr int pair[] = {PAIR}; static_assert(pair[1] == 4);")
    options = ["-Dgpu_arch=" + effort("80,120", "75,80,90,120")]
    options += ["-Dops_flags=['-DPAIR=3,4']"]  # at whose comma nvcc would end it
    project = Project(tmp_path, "every", text, *options)
    assert not re.search(r"(?i)\bwarning\b", project.compile_at_once())
    assert "compute_120" in (project.build / "compile_commands.json").read_text()


def test_flags_reach_the_list_and_its_headers(tmp_path):
    (tmp_path / "more").mkdir()
    (tmp_path / "more/helper.h").write_text("OPGEN_FN float helper(float x) { return x + STEP; }")
    text = f'#if STEP == 5\nINCLUDE("helper.h")\n{FIRST}#endif\n'
    options = [f"-Dops_flags=-DSTEP=5,-I{tmp_path}/more", "-Dcuda=disabled"]
    project = Project(tmp_path, "flagged", text, *options)
    assert project.compile() == ["flagged.c", "flagged_first.cpp"]
    first = binding.Library("flagged", project.build)["first"]
    assert_same(evaluate(binding.Queue(binding.CPU), first, "f32", [1]), [6])


@needs_nvcc
@pytest.mark.parametrize(
    ("flag", "wanted"), [("-Xcompiler=-march=native", True), ("-arch=sm_80", False)]
)
def test_only_a_gpus_architecture_among_the_instances_flags_replaces_ours(tmp_path, flag, wanted):
    (tmp_path / "own.cu").touch()
    text = 'INSTANCES(own, from("own.cu"), void f<1>())'
    project = Project(tmp_path, "own", text, "-Dgpu_arch=90", f"-Dinstances_args={flag}")
    commands = json.loads((project.build / "compile_commands.json").read_text())
    own = [each["command"] for each in commands if flag in each.get("command", "")]
    assert own and all(("sm_90" in command) == wanted for command in own)


def test_the_tools_alone(tmp_path):
    run("meson", "setup", tmp_path, ROOT, "-Dops=", "-Dcuda=disabled")
    installed = run("meson", "introspect", tmp_path, "--installed").stdout
    assert "libopgen-plan.a" in installed and "libops" not in installed
