"""Irregular work and compound elements, where 32 bits cannot count the elements or the bytes."""

import numpy as np
import pytest
from support.arrays import given, poisoned
from support.binding import UNSUPPORTED, ops, order, probe
from support.compare import assert_same
from support.refusal import refused

N = 2**32 + 1005


class Bytes:
    """Too many to mirror on the host. Ones to begin with."""

    def __init__(self, queue, size):
        self.queue, self.size, self.address = queue, size, queue.alloc(size)
        ops["fill"].typed(queue, "u8", self.address, 1, n=size)

    def write(self, start, values):
        values = np.array(values, np.uint8)
        self.queue.copy(self.address + start, values.ctypes.data, values.size)

    def read(self, start, count):
        values = np.empty(count, np.uint8)
        self.queue.copy(values.ctypes.data, self.address + start, count)
        return values


@pytest.fixture
def allocate(queue):
    held = []
    yield lambda size: held.append(Bytes(queue, size)) or held[-1]
    for own in held:
        queue.free(own.address)


@pytest.mark.parametrize(
    ("queue", "n"),
    [("cpu", N)] + [pytest.param("gpu", n, marks=pytest.mark.gpu) for n in (2**32 - 3, N)],
    indirect=["queue"],
)
def test_a_select(queue, allocate, n):
    """All but three are kept. A GPU streams only as many as 32 bits can count."""
    x, y, count = allocate(n), allocate(n), poisoned(queue, "i64", ())
    x.write(0, [0])
    x.write(n - 4, [0, 5, 0, 6])
    probe["nonzero"].typed(queue, "u8", x.address, y.address, count, n=n)
    assert count.read() == n - 3
    assert_same(y.read(n - 7, 7), [1, 1, 5, 6, 1, 1, 1])


def test_a_scatter_with_several_targets(queue, allocate):
    to, x, places = allocate(N), allocate(N), given(queue, "i64", [0])
    unusual = [3, 2**31 + 3, N - 2]
    for place in unusual:
        x.write(place, [8])
    probe["add_unusual"].typed(queue, "u8", to, x.address, places, n=N)
    assert places.read() == sum(unusual)
    for place in unusual:
        assert_same(to.read(place - 1, 3), [1, 9, 1])
    assert_same(to.read((N - 2) % 2**32, 1), [1])


def test_sums_of_segments(queue, allocate):
    x, y = allocate(N), poisoned(queue, "i64", 3)
    x.write(N - 6, [3, 10])
    starts = given(queue, "i64", [0, 2, N - 5, N])
    probe["ragged_sum"].typed(queue, "u8", x.address, starts, y, n=N)
    assert_same(y.read(), np.diff(starts.mirror) + [0, 2, 9])


def test_a_scan_of_segments(queue, allocate):
    """The stretch after the last offset is the long one."""
    x, starts = allocate(N), given(queue, "i32", [0, 2, 7])
    x.write(N - 1, [50])
    probe["ragged_cumsum"].typed(queue, "u8", x.address, starts, x.address, n=N)
    assert_same(x.read(0, 9), [1, 2, 1, 2, 3, 4, 5, 1, 2])
    for start in (2**31 - 1000, N - 2000):
        places = np.arange(start, start + 2000)
        assert_same(x.read(start, 2000), (places - 6 + 49 * (places == N - 1)).astype(np.uint8))


def test_a_map_of_structs(queue, allocate):
    n = N // 32
    x = allocate(32 * n)
    x.write(32 * n - 2, [8, 9])
    structs = queue.tensor(x.address, "u8", (n, 32))
    probe["turn_over"](queue, structs, given(queue, "u8", 1), structs)
    for start in (0, 2**31, 2**32):
        assert_same(x.read(start, 32), [2, 1] * 16)
    assert_same(x.read(32 * n - 32, 32), [9, 9] + [2, 1] * 15)


def test_a_fold_of_complex_numbers(queue, allocate):
    n = N // 16
    x, r = allocate(16 * n), poisoned(queue, "c128", ())
    x.write(16 * n - 16, np.array([3 + 4j]).view(np.uint8))  # the others' squares underflow
    probe["complex_dot"].typed(queue, "c128", x.address, x.address, r, n=n)
    assert r.read() == 25


BEYOND_31_BITS = 2**31 + 1005


def with_three_large(allocate):
    x, places = allocate(BEYOND_31_BITS), [2**31 + 900, 5, 2**31 + 3]
    for place, value in zip(places, [9, 8, 8], strict=True):
        x.write(place, [value])
    return x, places


@pytest.mark.large
def test_a_search(queue, allocate):
    x, middle = with_three_large(allocate)[0], poisoned(queue, "u8", 1)
    order["kth"].typed(queue, "u8", x.address, middle, BEYOND_31_BITS - 3, rows=1, n=BEYOND_31_BITS)
    assert middle.read() == 8


@pytest.mark.large
def test_the_first_few(queue, allocate):
    (x, places), y, k = (
        with_three_large(allocate),
        poisoned(queue, "u8", 4),
        poisoned(queue, "i64", 4),
    )
    ops["topk"].typed(queue, "u8", x.address, y, k, 4, rows=1, n=BEYOND_31_BITS)
    assert (y.read().tolist(), k.read().tolist()) == ([9, 8, 8, 1], [*places, 0])
    with refused(UNSUPPORTED, r"at most 2\^32 - 2 elements"):
        ops["topk"].typed(queue, "u8", x.address, y, k, 4, rows=1, n=N)


@pytest.mark.large
@pytest.mark.parametrize("queue", [pytest.param("gpu", marks=pytest.mark.gpu)], indirect=True)
def test_a_sort(queue, allocate):
    x, y = allocate(BEYOND_31_BITS), allocate(BEYOND_31_BITS)
    x.write(2**31 + 3, [0])
    x.write(7, [0])
    order["sort_narrow"].typed(queue, "bool", x.address, y.address, rows=1, n=BEYOND_31_BITS)
    assert_same(y.read(BEYOND_31_BITS - 4, 4), [1, 1, 0, 0])
