"""The other tests once more, under the tools that find what a right result can hide."""

import re
import shutil
import sys

import pytest
from support.effort import effort
from support.paths import BUILD, INCLUDE, ROOT, run

pytestmark = pytest.mark.toolchain

RACY = "no_identity or several_transposed or constants_reach or several_targets or length_and_share"
RACY += " or positions_and_lengths or reverse_exclusive or struct_as_a_state"
RACY += " or own_alignment or deposit_whose_pattern or test_folded"
RACY += " or (test_sort.py and f32) or (test_order.py and f32) or long_row_in_place"


def run_tests(marks, *wrapper, chosen, env, options=()):
    command = [sys.executable, "-m", "pytest", ROOT / "tests", "--capture=sys", "-k", chosen]
    command += options
    output = run(
        *wrapper, *command, "-m", f"{marks} and not toolchain and not large", env=env
    ).stdout
    assert re.search(r"^[1-9]\d* passed, 0 failed", output, re.M), output
    return output


# Their loops cover every kind and feature. All else but the operators' loops is instrumented too.
INSTRUMENTED = """
    ops_add ops_take ops_mean ops_recur ops_histogram ops_softmax model_dropout probe_nonzero
    probe_ragged_hash probe_moments probe_odd_ones probe_upper_half probe_bin_power pic_deposit
    ops_topk order_sort_segments order_sampled order_turn
"""
# The other operators' objects are those of the main build. $1 is the compiler.
LAUNCHER = """#!/bin/bash
for word; do [[ $word == *_gen_*_*.cpp.o ]] && object=$word; done
name=${{object##*_gen_}}
if [[ $* == *" -c "* && $object && " {chosen} " != *" ${{name%.cpp.o}} "* && -f ../$object ]]; then
    cp "../$object" "$object" && echo "$object: ../$object" >"$object.d"
else
    exec "$@"
fi
"""


def test_the_cpu_side_under_asan_and_ubsan():
    """This is also the build that has no CUDA Toolkit."""
    folder = BUILD / effort("sanitized", "sanitized-whole")
    if not (folder / "build.ninja").exists():
        folder.mkdir(exist_ok=True)
        (folder / "launcher").write_text(LAUNCHER.format(chosen=" ".join(INSTRUMENTED.split())))
        (folder / "launcher").chmod(0o755)
        # Each step of the demo touches the same memory, and takes over half a second here.
        flags = "-fno-sanitize-recover=all -fsanitize=float-cast-overflow -DDEMO_STEPS=5"
        options = ["-Db_sanitize=address,undefined", "-Dcuda=disabled", "-Doptimization=1"]
        options += ["-Dcpu_arch=native"]  # with no vectors, the loops of all the sets are alike
        options += ["-Ddefault_library=shared", f"-Dc_args={flags}", f"-Dcpp_args={flags}"]
        compiler = effort({"CXX": f"{folder}/launcher c++"}, {})
        run("meson", "setup", folder, ROOT, *options, env=compiler)
    run("meson", "compile", "-C", folder, "test-programs")
    environment = {
        "OPGEN_BUILD": str(folder),
        "LD_PRELOAD": run("cc", "-print-file-name=libasan.so").stdout.strip(),
        # Python never frees its own memory. The C programs that it starts are checked for leaks.
        "ASAN_OPTIONS": "detect_leaks=0:allocator_may_return_null=1:malloc_context_size=4",
    }
    environment |= effort({"OPGEN_TEST_ROUNDS": "6"}, {})
    run_tests(
        "not gpu",
        chosen=effort("not test_vast and not test_audit", "test_"),
        env=environment,
        options=["--sample"],
    )


# Once eleven processes of a machine are under compute-sanitizer, any more hang as they start CUDA.
# So each shard is a serial run, its tools take turns, and there is room for its child processes.
SHARDS = 8


@pytest.mark.gpu
@pytest.mark.usefixtures("gpu")
@pytest.mark.parametrize("shard", range(SHARDS))
@pytest.mark.parametrize(
    ("tool", "chosen", "rounds"),
    [
        # The frameworks' own kernels would take it many minutes.
        ("memcheck", "not test_python", "20"),
        # It is far slower, so it gets the tests that reach every kernel in few calls.
        ("racecheck", f"(test_layouts or {RACY}) and not test_vast", "4"),
    ],
    ids=["memcheck", "racecheck"],
)
def test_the_gpu_side_under_compute_sanitizer(tool, chosen, rounds, shard):
    if not shutil.which("compute-sanitizer"):
        pytest.skip("there is no compute-sanitizer")
    command = [
        "compute-sanitizer",
        f"--tool={tool}",
        "--target-processes=all",
        "--error-exitcode=1",
        "--report-api-errors=no",  # some tests make CUDA refuse a call on purpose
        "--launch-timeout=300",  # on a busy machine, Python is slow to reach its first CUDA call
    ]
    options = ["--shard", shard, SHARDS]
    environment = {"OPGEN_TEST_ROUNDS": rounds}
    turn = ["flock", BUILD / f"sanitizer-{shard}.lock"]
    output = run_tests("gpu", *turn, *command, chosen=chosen, env=environment, options=options)
    assert re.search("SUMMARY: 0 (errors|hazards)", output)


def test_eight_queues_under_thread_sanitizer(tmp_path):
    options = ["-Dops=tests/lists/golden.def", "-Dcuda=disabled", "-Db_sanitize=thread"]
    run("meson", "setup", tmp_path, ROOT, *options, "-Doptimization=1", "-Ddefault_library=shared")
    run("meson", "compile", "-C", tmp_path)
    flags = ["-fsanitize=thread", "-I", INCLUDE, "-Igen", "-L.", f"-Wl,-rpath,{tmp_path}"]
    run("cc", *flags, ROOT / "tests/programs/threads.c", "-lops", "-lopgen", cwd=tmp_path)
    # GCC's runtime cannot always find its room among randomised addresses.
    result = run("setarch", "--addr-no-randomize", tmp_path / "a.out")
    assert (result.stdout, result.stderr) == ("ok\n", "")
