"""where(...) keeps the combinations for which the C compiler finds the condition true."""

import itertools
import random
import re

import pytest
from support.paths import opgen, run

A, B = range(-3, 4), (0, 1, 2, 5)
SIGNS = ["+", "-", "*", "&", "|", "^", "&&", "||", "==", "!=", "<", "<=", ">", ">="]


def kept(folder, axes, condition, declaration):
    """The template arguments of each instance."""
    (folder / "own.cu").touch()
    (folder / "ops.def").write_text(
        f'INSTANCES(i, from("own.cu"), {axes}, where({condition}), {declaration})'
    )
    result = opgen("ops.def", cwd=folder, check=False)
    if "leaves no combination" in result.stderr:
        return []
    assert result.returncode == 0, result.stderr
    text = next(folder.glob("ops-instances-*.cu")).read_text()
    plain = re.sub(r"opgen_as<int>{(-\d)}", r"\1", text)
    return sorted(re.findall(r"^template void f<(.*)>\(\);", plain, re.M))


def draw(draws, depth):
    if depth == 0:
        return draws.choice(["A", "B", "A", "B", "1", "0x2", "3L", "010"])
    first, second, third = (draw(draws, draws.randrange(depth)) for _ in range(3))
    return draws.choice(
        [f"{first} {draws.choice(SIGNS)} {second}"] * 6
        + [f"({first})", f"{draws.choice('!~-+')} {first}", f"{first} ? {second} : {third}"]
        + [f"{first} / 2", f"{first} % 3", f"({first} >> 1)", f"(B << 2) + {first}"]
    )


def test_random_conditions(tmp_path):
    draws, pairs = random.Random(0), list(itertools.product(A, B))
    conditions = [draw(draws, 5) for _ in range(60)]
    printing = "".join(f'printf("%d", !!({condition}));' for condition in conditions)
    calls = "".join(f"row({a}, {b});" for a, b in pairs)
    (tmp_path / "truth.c").write_text(
        f'#include <stdio.h>\nvoid row(long A, long B) {{ {printing} puts(""); }}\n'
        f"int main(void) {{ {calls} }}"
    )
    run("cc", "-w", "truth.c", cwd=tmp_path)
    truth = dict(zip(pairs, run(tmp_path / "a.out").stdout.split(), strict=True))
    axes = f"each(int A, {str(list(A))[1:-1]}), each(int B, {str(B)[1:-1]})"
    for at, condition in enumerate(conditions):
        wanted = sorted(f"{a}, {b}" for a, b in pairs if truth[a, b][at] == "1")
        assert kept(tmp_path, axes, condition, "void f<A, B>()") == wanted, condition


@pytest.mark.parametrize(
    ("axes", "condition", "count"),
    [
        ("each(A, unsigned, unsigned int), each(B, int)", "A == unsigned int", 1),
        ("each(A, int, lib::Pair<int, 2>), each(B, int)", "A != lib::Pair<int, 2>", 1),
        ("each(A, int, float), each(B, int, float, char)", "A != B", 4),
        ("each(Mode A, Mode::on, Mode::off), each(int B, 1, 2)", "A == Mode::on || B > 1", 3),
        ("each((A, int B), (int, 4), (char, 1), (short, 2))", "B < 4", 2),
        ("each(int A, 0, 2), each(int B, 4)", "A && B / A == 2", 1),
    ],
)
def test_names_compare_as_they_are_spelt(tmp_path, axes, condition, count):
    assert len(kept(tmp_path, axes, condition, "void f<A, B>()")) == count
