"""compile_commands.json, for the files that no compiler is given by themselves."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest
from support.paths import ROOT, opgen, run
from support.project import Project

pytestmark = pytest.mark.toolchain

HEADERS = {
    "first.h": '#include "inner.h"\nOPGEN_FN f32 first(f16 x) { return clamp(x, 0, K) * inner; }',
    "inner.h": "#pragma once\nconstexpr i32 inner = MY_FLAG;",
    "second.h": "OPGEN_FN f32 second(f32 x) { return first(x) + floor_mod(x, 2); }",
}
LIST = 'INCLUDE("first.h") INCLUDE("second.h")\nMAP(both, f32, (in T x, out T y), y = second(x))'


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("edited")
    for name, text in HEADERS.items():
        (folder / name).write_text(text)
    made = Project(folder, "mine", LIST, "-Dops_flags=-DK=3,-DMY_FLAG=2")
    run("meson", "compile", "-C", made.build, "mine-sources")
    shutil.copy(ROOT / ".clangd", folder)
    return made


def entries_of(project):
    entries = json.loads((project.build / "compile_commands.json").read_text())
    return {Path(os.path.normpath(Path(one["directory"], one["file"]))): one for one in entries}


def files_of(project):
    generated = [path for path in project.build.glob("gen/mine*.*") if path.suffix != ".sums"]
    return generated + [project.list.with_name(name) for name in HEADERS]


def test_each_file_has_a_command_that_compiles_it(project):
    entries = entries_of(project)
    assert set(files_of(project)) <= set(entries) and len(files_of(project)) > 8
    for file in files_of(project):
        if file.suffix in (".h", ".hpp"):
            run(*entries[file]["arguments"], cwd=entries[file]["directory"])


@pytest.mark.skipif(not shutil.which("clangd"), reason="there is no clangd")
@pytest.mark.parametrize("name", ["second.h", "build/gen/mine_both.hpp", "build/gen/mine_both.cpp"])
def test_clangd_finds_no_error(project, name):
    command = ["clangd", f"--check={name}", "--check-lines=1"]
    log = run(*command, cwd=project.list.parent, check=False).stderr  # its edits may not apply
    assert "Compile command from CDB" in log and "All checks completed" in log
    assert re.findall(r"^E\S+ \[.*", log, re.M) == []


def test_any_path_can_stand_in_the_database(tmp_path):
    folder = tmp_path / 'é "b" \\ \t'
    folder.mkdir()
    (folder / "kernel.cuh").write_text("")
    entry = 'KERNEL(each, f32, (T f(T)), from("kernel.cuh"))'
    (folder / "ops.def").write_text(f"MAP(a, f32, (in T x, out T y), y = x) {entry}")
    last = json.loads(opgen("--compile-commands", "ops.def", cwd=folder).stdout)[-1]
    assert (last["file"], last["arguments"][1:3]) == (str(folder / "kernel.cuh"), ["-x", "cuda"])
