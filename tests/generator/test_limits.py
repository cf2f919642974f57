"""Lists that are too large, or never end. Each is refused soon, in 1 GB, with its cause."""

import resource

import pytest
from support.effort import effort
from support.paths import is_sanitized, opgen

pytestmark = [
    pytest.mark.large,
    pytest.mark.skipif(is_sanitized(), reason="a sanitizer reserves terabytes"),
]

KERNEL = 'KERNEL(k{}, f32, (T f(T)), from("list.def"))\n'
MAP = "MAP(m{}, f32, (in T x, out T y), y = x)\n"
WIDE = "MAP(m{}, ALL, (" + ", ".join(f"in T {'x' * 90}{k}" for k in range(32)) + "), ;)\n"


def many(pattern, count):
    return "".join(map(pattern.format, range(count)))


def doubling(first):
    doubles = "".join(f"#define A{k + 1} A{k} A{k}\n" for k in range(60))
    return f"#define A0 {first}\n{doubles}A60\n"


def with_axes(clauses):
    return f"MAP(a, f32, (out T y), {clauses} y = A0)"


TOO_MUCH = {
    "it is larger than 16 MB": lambda: " " * (2**24 + 1),
    "expands to more than 16 MB": lambda: doubling("a_rather_long_word_" * 9),
    "more than 5 seconds": lambda: doubling(""),
    "list.def includes itself": lambda: '#include "list.def"\n' * 2,
    "more than 1000000 tokens": lambda: ";" * 1_000_001,
    "at most 12000 entries": lambda: many(MAP, 12_001),
    "more than 50000 types": lambda: many(MAP.replace("f32", "ALL"), 3334),
    "the limit is 20000": lambda: with_axes(many("each(int A{}, " + many("{}, ", 999) + "), ", 16)),
    "at most 16 further axes": lambda: with_axes(many("each(int A{}, 1), ", 17)),
    "at most 1000 terms": lambda: with_axes(f"each(int A0, 1), where({'!' * 99_999}A0), "),
    "at most 100 KERNEL entries": lambda: many(KERNEL, 101),
    "more than 12000 operators": lambda: many(KERNEL, 100) + many(MAP, 120),
    "brackets nest more than 256 deep": lambda: f"MAP(a, f32, (), {'(' * 9999}{')' * 9999})",
    "at most 100 characters": lambda: MAP.format("x" * 100),
    "at most 16 fields": lambda: (
        f"SCAN(s, f32, (out T y), state({many('T f{} = 0, ', 16)}T z = 0), combine(a))"
    ),
    "more than 768 MB of memory": lambda: many(WIDE, 3333),
}


def capped():
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
    resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))


@pytest.mark.parametrize("cause", TOO_MUCH)
def test_too_much_is_refused_with_its_cause(tmp_path, cause):
    (tmp_path / "list.def").write_text(TOO_MUCH[cause]())
    result = opgen("list.def", cwd=tmp_path, check=False, before=capped)
    assert (result.returncode, cause in result.stderr) == (1, True), result.stderr[-2000:]
    assert len(result.stderr.splitlines()) < 10
    assert [path.name for path in tmp_path.iterdir()] == ["list.def"]


def test_a_list_at_the_limits_is_generated_whole(tmp_path):
    nested = f"MAP({'x' * 100}, f32, (), {'(' * 255}0{')' * 255})"
    (tmp_path / "list.def").write_text(
        many(MAP.replace("f32", effort("f32", "FLOATS")), 11_999) + nested
    )
    opgen("list.def", cwd=tmp_path, before=capped)
    assert len(list(tmp_path.glob("*.cu"))) == 12_000
