"""The steps of docs/architecture.md for a new type and a new kind, taken in a copy."""

import shutil

import pytest
from support.paths import run
from support.project import copy_checkout

pytestmark = pytest.mark.toolchain

# A file, the text after which a row goes, and the row.
TYPE_ROWS = [
    ("src/include/opgen.h", "OPGEN_F8E5M2 = 15,", "OPGEN_F8E3M4 = 19,"),
    (
        "src/include/opgen/types.def",
        '"__nv_fp8_e5m2")',
        'OPGEN_TYPE(F8E3M4, f8e3m4, NARROW, 8, 7, fp8_e3m4, "", "float8_e3m4", "SMALL", "")',
    ),
    (
        "src/include/opgen/kernel/formats.hpp",
        "the first value goes in the low bits.",
        """struct f8e3m4_format : narrow_format<3, 4, 0x6F, true, false> {
            static OPGEN_INLINE u32 encode_pair(float a, float b) {
                return encode(a) | encode(b) << 8;
            }
        };""",
    ),
]
KIND_ROWS = [
    ("src/include/opgen.h", "OPGEN_ROW = 6,", "OPGEN_STEP = 9,"),
    ("src/include/opgen/kinds.def", "  traits", "OPGEN_KIND(STEP, step, ELEMENT, 0)"),
    ("gen/model/clauses.def", "  form", 'CLAUSE(BY, "by", CODE)'),
    ("gen/meson.build", "'kinds/scatter.c',", "'kinds/step.c',"),
]
KIND_FILES = {
    "gen/kinds/step.c": """
        #include "emit/functions.h"
        #include "rules.h"
        static bool check(Entry *entry) { return require_clause(entry, CLAUSE_BY, ""); }
        static void describe(Record *record, const Entry *entry) {
            Groups all = {{&all_arguments}};
            set_text(record, "MOVED", first_argument(entry, ONLY(ROLE_INOUT))->name);
            describe_groups(record, entry, all);
            describe_formula(record, entry, (Function){"BY", entry->clauses[CLAUSE_BY], "", all});
        }
        const Kind step_kind = {
            .row = &opgen_kinds[OPGEN_STEP], .roles = READ_ROLES, .clauses = ONLY(CLAUSE_BY),
            .suffixes = "hpp cu cpp", .check = check, .describe_entry = describe};
    """,
    "templates/kinds/step.m4": """
        PART(`members', `FUNCTION(BY, `void', `body', `AT()MOVED += CODE;')')
    """,
    "src/include/opgen/cpu/step.hpp": """
        #include "map.hpp"
        namespace opgen::cpu {
        template <class Op> opgen_status step(const opgen_plan *plan) { return map<Op>(plan); }
        }
    """,
    "src/include/opgen/gpu/step.cuh": """
        #include "map.cuh"
        namespace opgen::gpu {
        template <class Op> using step = map<Op>;
        }
    """,
}
LIST = """
STEP(grow, SMALL, (inout T x), by(0.25 + i))
MAP(older, f32, (out T y), auto STEP = [](T x) { return x; }; y = STEP(2))
"""
USE = """
#include <ops.h>
#include <stdio.h>
int main(void) {
    opgen_queue *q;
    opgen_queue_create(&q, OPGEN_CPU, 0, NULL);
    uint8_t x[] = {0x30, 0x30}; /* 1.0 */
    opgen_tensor tensor = opgen_tensor_make(q, x, OPGEN_F8E3M4, 1, (int64_t[]){2}, NULL);
    const opgen_op *grow = opgen_find(ops_library(), "grow");
    const opgen_arg arg = opgen_arg_tensor(&tensor);
    int failed = ops_grow_f8e3m4(q, x, 2) || opgen_call(q, grow, &arg, 1, NULL);
    printf("%d %x %x %s", failed, x[0], x[1], opgen_type_name(opgen_op_type(grow, 0)));
}
"""


def test_a_type_is_three_rows_and_a_kind_is_rows_and_files(tmp_path):
    checkout = copy_checkout(tmp_path / "opgen")
    for name, before, row in TYPE_ROWS + KIND_ROWS:
        text = (checkout / name).read_text()
        assert text.count(f"{before}\n") == 1, name
        (checkout / name).write_text(text.replace(f"{before}\n", f"{before}\n{row}\n"))
    for name, text in {**KIND_FILES, "own.def": LIST, "use.c": USE}.items():
        (checkout / name).write_text(text)

    run(
        "meson",
        "setup",
        "build",
        "-Dops=own.def",
        "-Doptimization=0",
        "-Dwerror=true",
        cwd=checkout,
    )
    run("meson", "compile", "-C", "build", cwd=checkout)
    flags = ["-Isrc/include", "-Ibuild/gen", "-Lbuild", "-lops", "-lopgen", "-Wl,-rpath,build"]
    run("cc", "use.c", *flags, cwd=checkout)
    assert run("./a.out", cwd=checkout).stdout == "0 38 4c f8e3m4"  # 1.5 and 3.5
    assert (checkout / "build/gen/ops_grow.cu").exists() == bool(shutil.which("nvcc"))
