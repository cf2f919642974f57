"""libFuzzer under ASan and UBSan: a short seeded run, or OPGEN_FUZZ_SECONDS of a random one."""

import os
import random
import re
import shutil

import pytest
import test_collectives
import test_instances
from support.paths import INCLUDE, ROOT, run
from test_diagnostics import GOOD, MISTAKES

pytestmark = pytest.mark.toolchain

FLAGS = ["-std=c11", "-D_XOPEN_SOURCE=700", "-O1", "-g", "-fsanitize=fuzzer,address,undefined"]
FLAGS += ["-fno-sanitize-recover=all", "-I", INCLUDE, "-I", ROOT / "gen"]


def sources(folder, *but):
    return sorted(path for path in (ROOT / folder).rglob("*.c") if path.stem not in but)


def fuzz(folder, name, linked, seeds, runs, *options):
    """Returns how many edges it reached, which shows that it got past the first checks."""
    archive = "-print-file-name=libclang_rt.fuzzer-x86_64.a"
    if not shutil.which("clang") or "/" not in run("clang", archive).stdout:
        pytest.skip("there is no clang with libFuzzer")
    run("clang", *FLAGS, ROOT / f"tests/fuzz/{name}.c", *linked, "-o", folder / "fuzzer")
    (folder / "corpus").mkdir()
    for number, seed in enumerate(seeds):
        (folder / f"corpus/{number}").write_bytes(seed)
    seconds = os.environ.get("OPGEN_FUZZ_SECONDS")
    length = [f"-max_total_time={seconds}"] if seconds else [f"-runs={runs}", "-seed=1"]
    # ASan bounds the memory, since libFuzzer would count the peak of the process that started it.
    limits = ["-timeout=10", "-rss_limit_mb=0", "-malloc_limit_mb=2048"]
    bounded = {"ASAN_OPTIONS": "hard_rss_limit_mb=2048"}
    log = run("./fuzzer", "corpus", *limits, *length, *options, cwd=folder, env=bounded).stderr
    summary = re.search(r"#\d+\s+DONE +cov: (\d+).*", log)
    print(name, summary[0])
    return int(summary[1])


def test_the_list_parser(tmp_path):
    lists = [ROOT / "ops.def", *ROOT.glob("tests/lists/*.def"), *ROOT.glob("examples/**/*.def")]
    seeds = [part for path in sorted(lists) for part in path.read_text().split("\n\n")]
    seeds += [f'# 1 "a\\\\b\\303.def" 1\n{GOOD}\n{mistake}' for mistake in MISTAKES]
    seeds += [
        text.replace("lib.cuh", "fuzzer").replace("lib.h", "fuzzer")
        for text in test_instances.MISTAKES
    ]
    seeds += [test_collectives.LIST.format(body) for body in test_collectives.MISUSES]
    seeds += [f'{GOOD}KERNEL(k, ALL, (const T *x, T f(T), stream s), from("fuzzer"), only(good))']
    seeds += ['KERNEL(k, f32, (stream s, opaque(P) p, U *y), from("fuzzer"), each(U, ALL))']
    left_out = ["main", "memory", "source", "options", "preprocess", "render", "output"]
    left_out += ["home", "compile_commands", "embed", "program", "manifest", "audit", "probe"]
    encoded = [seed.encode() for seed in seeds]
    edges = fuzz(tmp_path, "list", sources("gen", *left_out), encoded, 6000, "-close_fd_mask=2")
    assert edges > 900


def test_the_checks_of_a_call(tmp_path):
    linked = (
        sources("src/plan")
        + sources("src/schedule", "on_demand", "prebuilt", "schedule")
        + sources("src/core", "cuda", "driver", "launch", "mailbox", "scratch")
    )
    draws = random.Random(0)
    # Small bytes draw well-formed calls, and larger ones shapes near the planner's limits.
    seeds = [bytes(draws.choices(range(5 + k % 72), k=120)) for k in range(5000)]
    assert fuzz(tmp_path, "call", linked, seeds, 100_000) > 700
