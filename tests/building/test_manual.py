"""The code in the README and docs/: each block is built here, or is part of a tested example."""

import re
import shutil
import sys

import pytest
from support.package import environment
from support.paths import BUILD, INCLUDE, ROOT, opgen, run

pytestmark = pytest.mark.toolchain

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
ENTRY = re.compile(
    r"^(MAP|REDUCE|SCAN|SCATTER|SELECT|ROW|SORT|KERNEL|INSTANCES|EXPAND|GRADIENT|TYPE)\(", re.M
)
BLOCKS = [
    (f"{page.name} {number}", "list" if ENTRY.search(code) else language, code)
    for page in PAGES
    for number, (language, code) in enumerate(
        re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.S | re.M)
    )
]

FOLDERS = ("", "as_called", "instances", "checked_in", "extension", "python")
# What the fragments take for granted.
C_CONTEXT = """
#include <ops.h>
#include <stdio.h>
extern opgen_queue *q;
extern float *x, *y, *m, *g, *host;
extern int64_t n, bytes, shape[], strides[];
extern opgen_tensor tg;
extern const opgen_op *op, *sum;
extern opgen_arg lists[];
"""
PYTHON_CONTEXT = """
import numpy, opgen
x, y, m, g = numpy.ones((4, 2, 3), 'f')
ops = opgen.load('build/libops.so')
"""


def blocks(*languages):
    chosen = {name: code for name, language, code in BLOCKS if language in languages}
    return pytest.mark.parametrize("code", chosen.values(), ids=list(chosen))


def is_excerpt(code):
    def squeezed(text):
        return re.sub(r"\s+", "", re.sub(r"(//|# ).*", "", text))

    files = [path for path in (ROOT / "examples").rglob("*.*") if path.suffix != ".pyc"]
    examples = [squeezed(path.read_text()) for path in files]
    return any(all(squeezed(line) in text for line in code.splitlines()) for text in examples)


def test_every_block_has_a_test():
    tested = {"list", "c", "cpp", "meson", "cmake", "python"}
    assert {language for _, language, _ in BLOCKS} == tested | {"sh", ""}


@blocks("list")
def test_entries_compile(code, tmp_path):
    functor = "MAP(functor, (f32, f64), (in T x, in T y, out T z), z = x)\n"
    (tmp_path / "ops.def").write_text(code + functor * ("KERNEL" in code))
    for name in ("apply.cuh", "kernels.cuh"):
        shutil.copy(ROOT / "examples/kernels.cuh", tmp_path / name)
    folders = [f"-I{ROOT}/examples/{name}" for name in FOLDERS]
    opgen(*folders, "ops.def", cwd=tmp_path)
    flags = ["-std=c++17", "-I", INCLUDE, *folders]
    sources = sorted(tmp_path.glob("*.cpp"), reverse=True)  # an operator's file before its parts
    whole = "".join(f'#include "{path}"\n' for path in ["ops.hpp", *sources])
    (tmp_path / "whole.cc").write_text(whole)
    run("c++", *flags, "-fsyntax-only", "whole.cc", cwd=tmp_path)
    own = [*tmp_path.glob("ops_apply_functor.cu"), *tmp_path.glob("ops-instances-*.cu")]
    if own and shutil.which("nvcc") and not is_excerpt(code):
        run("nvcc", *flags, "-ptx", *own, cwd=tmp_path)


@blocks("c")
def test_c_compiles(code, tmp_path):
    added = next(code for *_, code in BLOCKS if code.startswith("MAP("))  # by the README
    shipped = (ROOT / "ops.def").read_text()
    has_it = added.split(",")[0] in shipped  # for a user who has followed the README
    (tmp_path / "ops.def").write_text(shipped if has_it else shipped + added)
    opgen("ops.def", cwd=tmp_path)
    (tmp_path / "use.c").write_text(f"{C_CONTEXT}void use(void) {{\n{code}}}\n")
    run("cc", "-std=c11", "-Werror", "-fsyntax-only", "-I", INCLUDE, "-I.", "use.c", cwd=tmp_path)


@blocks("cpp", "meson", "cmake")
def test_excerpts_are_from_the_examples(code):
    assert is_excerpt(code)


@blocks("python")
def test_python_runs_or_is_an_excerpt(code, tmp_path):
    (tmp_path / "build").symlink_to(BUILD)
    if is_excerpt(code):
        return
    for framework in re.findall(r"\b(torch|jax)\b", code):
        pytest.importorskip(framework)
    run(sys.executable, "-c", PYTHON_CONTEXT + code, cwd=tmp_path, env=environment(tmp_path))


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text().lower(), re.M)
    return [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.S)
    for path, anchor in re.findall(r"\]\(([^)# ]*)#?([^) ]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors_of(target), anchor
