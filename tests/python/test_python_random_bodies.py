"""Seeded random bodies, and every function that a dual has, against finite differences."""

import os
import random

import numpy as np
import pytest
from support.effort import effort
from support.gradients import built
from support.paths import BUILD
from support.tensors import on_each_device, tensor, torch

# Each keeps a number of moderate size within its domain, and of moderate size.
SMALL, POSITIVE = "(0.9 * sin({0}))", "(1.5 + cos({0}))"


def calls(names, arguments):
    return [f"{name}({arguments})" for name in names.split()]


UNARY = [
    *calls("exp exp2 exp10 expm1 log1p tan asin acos sinh cosh atanh", SMALL),
    *calls("log log2 log10 sqrt cbrt rsqrt", POSITIVE),
    *calls("atan tanh asinh erf erfc abs fabs sigmoid softplus std::sin - +", "{0}"),
    *[f"acosh(1 + {POSITIVE})", "ldexp({0}, -1)", "clamp({0}, -0.5, 0.7)"],
]
BINARY = [
    *(f"({{0}} {sign} {{1}})" for sign in "+-*"),
    *calls("min max fmin fmax fdim hypot atan2 copysign", "{0}, {1}"),
    *calls("fmod remainder floor_mod", f"{{1}}, {POSITIVE}"),
    *[f"({{1}} / {POSITIVE})", f"pow({POSITIVE}, sin({{1}}))"],
    *["fma({0}, {1}, 0.3)", "({0} > 0.1 ? {0} : 2 * {1})"],
]
SEEDS = effort(range(1, 5), range(6))


def expression(rng, names, depth):
    if depth == 0:
        return rng.choice(names)
    form = rng.choice(rng.choice([UNARY, BINARY, BINARY]))
    return "(" + form.format(*(expression(rng, names, depth - 1) for _ in range(2))) + ")"


def random_map(seed):
    rng = random.Random(seed)
    first, second = expression(rng, ["x", "z"], 3), expression(rng, ["x", "z", "t"], 2)
    body = f"T t = {first}; for (int k = 0; k < 2; k++) t += sin({second}); y = t"
    return f"MAP(map{seed}, f64, (in T x, in T z, out T y), {body})"


def random_row(seed):
    rng, names, body = random.Random(seed), ["x", "r", "c"], ""
    for number in range(rng.randint(1, 4)):
        way = rng.choice(["sum", "mean", "max", "min"])
        body += f"T s{number} = row_{way}(x * {rng.uniform(1, 2)} + {expression(rng, names, 2)}); "
        names.append(f"s{number}")
    body += f"y = {expression(rng, names, 2)} * s{number}; e = {expression(rng, names, 1)}; "
    body += f"t = {expression(rng, ['r', *names[3:]], 1)}"
    arguments = "in T x, in row T r, in column T c, out T y, out column T e, out row T t"
    return f"ROW(row{seed}, f64, ({arguments}), {body})"


def each_function():
    cases = [
        f"case {at}: y = {form.format('x', 'z')}; break;" for at, form in enumerate(UNARY + BINARY)
    ]
    return f"MAP(each, f64, (in T x, in T z, out T y), switch (i) {{ {' '.join(cases)} }})"


@pytest.fixture(scope="module")
def library():
    entries = [each_function(), *map(random_map, SEEDS), *map(random_row, SEEDS)]
    names = [entry[4 : entry.index(",")] for entry in entries]
    path = BUILD / f"random-bodies-{os.environ.get('PYTEST_XDIST_WORKER')}.def"
    path.write_text("\n".join(entries + [f"GRADIENT({name})" for name in names]))
    return built(path)


def check(function, device, *shapes):
    rng = np.random.default_rng(1)
    inputs = [tensor(rng.uniform(-2, 2, shape), device) for shape in shapes]
    assert torch.autograd.gradcheck(function, inputs)


@on_each_device
def test_each_function(library, device):
    check(library.each, device, *[len(UNARY + BINARY)] * 2)


@on_each_device
@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_map(library, device, seed):
    check(library[f"map{seed}"], device, (4, 5), 5)


@on_each_device
@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_row(library, device, seed):
    check(library[f"row{seed}"], device, (3, 9), 3, 9)
