"""The rules of docs/architecture.md that no compiler enforces."""

import ast
import graphlib
import re

import pytest
from support.paths import BUILD, INCLUDE, ROOT, run

# Each folder may include those before it.
LAYERS = {
    ROOT / "gen": ["base", "text", "model", "emit", "kinds", "read"],
    INCLUDE / "opgen/gpu": ["memory", "block", "grid"],
}


def assert_no_circle(needs):
    assert len(needs) > 3 and any(needs.values())
    graphlib.TopologicalSorter(needs).prepare()


def symbols(file, option):
    return set(run("nm", "-gj", option, file).stdout.split())


@pytest.mark.parametrize(
    "objects",
    ["gen/opgen.p", "libopgen.so.0.p", "src/libopgen-plan.a.p", "wheel/src/python/_native*.p"],
)
def test_no_c_files_call_each_other_in_a_circle(objects):
    files = list(BUILD.glob(f"{objects}/*.o"))
    if not files:
        pytest.skip("./run test builds it")
    homes = {name: file for file in files for name in symbols(file, "--defined-only")}
    assert_no_circle(
        {file: {homes[name] for name in symbols(file, "-u") & homes.keys()} for file in files}
    )


def test_no_python_modules_import_each_other_in_a_circle():
    def imported(file):
        nodes = ast.walk(ast.parse(file.read_text()))
        for node in (own for own in nodes if isinstance(own, ast.ImportFrom) and own.level):
            source = file.parents[node.level - 1].joinpath(*(node.module or "").split("."))
            yield from (source / name.name if source.is_dir() else source for name in node.names)

    files = list(ROOT.glob("src/python/opgen/**/*.py"))
    assert_no_circle({file.with_suffix(""): set(imported(file)) for file in files})
    by_name = {file.name for file in files if "import_module(" in file.read_text()}
    assert by_name == {"_framework.py", "framework.py"}  # which import only the frameworks


def test_the_gpus_headers_hold_no_host_code():
    for file in (INCLUDE / "opgen/gpu").rglob("*.cuh"):
        assert not re.search(r"\b(opgen_plan|opgen_status|cuda[A-Z]\w+)\b", file.read_text()), file


@pytest.mark.parametrize("top", LAYERS, ids=lambda top: top.name)
def test_a_layer_includes_only_those_below_it(top):
    layers, folders = LAYERS[top], {path.name for path in top.iterdir() if path.is_dir()}
    for height, layer in enumerate(layers):
        text = "".join(file.read_text() for file in (top / layer).rglob("*.*"))
        used = set(re.findall(r'#include ["<](?:opgen/gpu/|\.\./)?(\w+)/', text)) & folders
        assert text and used <= set(layers[: height + 1]), layer


def test_only_a_kinds_own_file_asks_for_it():
    kinds = re.findall(r"^OPGEN_KIND\((\w+)", (INCLUDE / "opgen/kinds.def").read_text(), re.M)
    asking = re.compile(rf"\b(OPGEN_({'|'.join(kinds)})|CASE\(KIND)\b")
    sources = [path for top in ("gen", "src", "templates") for path in (ROOT / top).rglob("*.*")]
    found = {
        path.name for path in sources if path.suffix != ".pyc" and asking.search(path.read_text())
    }
    tables = {"opgen.h", "lambda.cuh", "launches.c"}
    assert found == {f"{kind.lower()}.c" for kind in kinds} | tables
