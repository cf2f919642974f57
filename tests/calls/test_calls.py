"""Queues, the table, and calls that must be refused."""

import ctypes as c
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import binding
from support.arrays import evaluate, given, poisoned
from support.binding import TYPE_ERROR, UNSUPPORTED, VALUE_ERROR, OpgenError, ops, probe
from support.compare import assert_same
from support.paths import BUILD, ROOT, built_with_cuda, opgen, run, run_program
from support.refusal import refused


def test_the_table_lists_the_list():
    assert sorted(opgen("--list", ROOT / "ops.def").stdout.split()) == [
        op.name for op in ops.operators
    ]
    assert all(ops[op.name].name == op.name for op in ops.operators)
    with pytest.raises(KeyError):
        ops["no_such_operator"]


def test_the_table_describes_an_operator():
    take = ops["take"]
    assert (take.kind, take.doc) == ("MAP", "src[k]. A negative k counts from the end.")
    assert (take.names, take.roles) == (["src", "k", "y"], ["lookup", "in", "out"])
    assert take.types["bf16"] == ["bf16", "i64", "bf16"]


@pytest.mark.parametrize("prefix", ["ops", "probe", "opgen"])
def test_a_library_exports_only_its_prefix(prefix):
    listing = run("nm", "--dynamic", "--defined-only", BUILD / f"lib{prefix}.so").stdout
    names = [line.split()[-1].removeprefix("__odr_asan.") for line in listing.splitlines()]
    of_the_user = {"_Z11set_gravityP11CUstream_stf"}  # in probe_source.cu
    assert names and {name for name in names if not name.startswith(f"{prefix}_")} <= of_the_user


def test_auto_is_the_gpu_where_there_is_one():
    queue = binding.Queue(binding.AUTO)
    has_gpu = binding.machine_has_gpu() and built_with_cuda()
    assert queue.backend == (binding.CUDA if has_gpu else binding.CPU)
    assert queue.name


def test_a_missing_device_is_refused(queue):
    with refused(VALUE_ERROR, "99"):
        binding.Queue(queue.backend, device=99)
    with refused(VALUE_ERROR, "7 is not a back end"):
        binding.Queue(7)


def test_running_out_of_memory_leaves_the_queue_working(queue):
    with refused(binding.MEMORY_ERROR, f"out of memory for {2**60} bytes"):
        queue.alloc(2**60)
    assert_same(evaluate(queue, ops["neg"], "i32", [1]), [-1])


def test_each_thread_has_its_own_last_error(cpu):
    with refused(TYPE_ERROR, "add"):
        ops["add"](cpu)
    seen = []
    other = threading.Thread(target=lambda: seen.append(binding.runtime().opgen_last_error()))
    other.start()
    other.join()
    assert seen == [b""]


@pytest.fixture
def xyz(queue):
    """Arguments for add, of which z must come out as it went in."""
    z = poisoned(queue, "f32", 4)
    yield given(queue, "f32", [1, 2, 3, 4]), given(queue, "f32", [5, 6, 7, 8]), z
    assert z.is_untouched()


def test_bad_typed_calls(queue, xyz):
    x, y, z = xyz
    add = ops["add"]
    with refused(VALUE_ERROR, "add: n is negative"):
        add.typed(queue, "f32", x, y, z, n=-1)
    with refused(VALUE_ERROR, "add: 'y' is NULL"):
        add.typed(queue, "f32", x, None, z, n=4)
    with refused(VALUE_ERROR, "add: 'x' is not aligned to the 4 bytes of f32"):
        add.typed(queue, "f32", x.address + 2, y, z, n=2)
    with refused(VALUE_ERROR, "add: 'x' .* address space"):
        add.typed(queue, "f32", 2**64 - 8, y, z, n=4)
    with refused(VALUE_ERROR, "add: n is too large"):
        add.typed(queue, "f32", x, y, z, n=2**62)
    with refused(VALUE_ERROR, "add: 'z' overlaps 'x'"):
        add.typed(queue, "f32", z[:-1], y, z[1:], n=3)


def test_bad_argument_lists(queue, xyz):
    x, y, z = xyz
    with refused(TYPE_ERROR, "add: takes 3 arguments, not 2"):
        ops["add"](queue, x, z)
    with refused(TYPE_ERROR, "add: 'y' must be a tensor"):
        ops["add"](queue, x, 1.0, z)
    with refused(TYPE_ERROR, "ema: 'beta' must be a number"):
        ops["ema"](queue, z, x, y)
    with refused(TYPE_ERROR, "add: 'y' is f64; with the other arguments, it can be: f32$"):
        ops["add"](queue, x, given(queue, "f64", [1, 2, 3, 4]), z)
    with refused(TYPE_ERROR, "relu: 'x' is i32; it can be: f16, bf16, f32, f64$"):
        ops["relu"](queue, given(queue, "i32", [1, 2, 3, 4]), z)
    with refused(TYPE_ERROR, "relu: the call names i8"):
        ops["relu"](queue, x, z, type="i8")
    with refused(VALUE_ERROR, r"add: 'y' has shape \(3,\).*\(4,\)"):
        ops["add"](queue, x, y[:3], z)


@pytest.mark.parametrize(
    ("change", "status", "message"),
    [
        ({"lanes": 2}, TYPE_ERROR, "2 lanes"),
        ({"code": 5}, TYPE_ERROR, "DLPack code 5"),
        ({"ndim": 17}, VALUE_ERROR, "rank 17"),
        ({"ndim": -1}, VALUE_ERROR, "rank -1"),
        ({"shape": None}, VALUE_ERROR, "NULL shape"),
        ({"shape": binding.int64s([-4])}, VALUE_ERROR, "negative extent"),
        ({"ndim": 2, "shape": binding.int64s([2**40, 2**40])}, VALUE_ERROR, "too many elements"),
        ({"strides": binding.int64s([2**62 - 1])}, VALUE_ERROR, "exceeds the address space"),
        ({"device_type": 2, "device_id": 5}, VALUE_ERROR, "is on GPU 5, and the queue is on"),
        ({"data": None, "byte_offset": 4}, VALUE_ERROR, "is NULL"),
        ({"byte_offset": 1}, VALUE_ERROR, "not aligned"),
    ],
)
def test_bad_tensors(queue, xyz, change, status, message):
    x, y, z = xyz
    tensor = y.tensor()
    for field, value in change.items():
        setattr(tensor, field, value)
    with refused(status, f"add: 'y' .*{message}"):
        ops["add"](queue, x, tensor, z)


def test_byte_offset_counts(queue):
    x, y = given(queue, "f32", [10, 20, 30, 40]), poisoned(queue, "f32", 3)
    tensor = queue.tensor(x.address, "f32", (3,))
    tensor.byte_offset = 4
    ops["copy"](queue, tensor, y)
    assert_same(y.read(), [20, 30, 40])
    ops["sum"](queue, tensor, y[:1])
    assert y.read()[0] == 90


def test_only_an_in_may_share_memory_with_an_output(queue):
    z = poisoned(queue, "f32", 4)
    with refused(VALUE_ERROR, "take: 'y' overlaps 'src'"):
        ops["take"](queue, z, given(queue, "i64", [3, 2, 1, 0]), z)
    with refused(VALUE_ERROR, "limits: 'low' overlaps 'high'"):
        probe["limits"](queue, z, z)
    with refused(VALUE_ERROR, "to_f32: 'y' overlaps 'x'"):
        ops["to_f32"](queue, queue.tensor(z.address, "f16", (4,)), z)
    assert z.is_untouched()


@pytest.mark.parametrize(
    ("t", "value"),
    [("i8", -128), ("u8", 255.0), ("u64", 2**64 - 1), ("i64", -(2**63)), ("bool", 1), ("f32", 3)],
)
def test_scalars_that_fit(cpu, t, value):
    assert evaluate(cpu, ops["fill"], t, value, shape=1).tolist() == [value]


@pytest.mark.parametrize(
    ("t", "value"),
    [("i8", 128), ("u8", -1), ("i32", 1.5), ("i64", 2**63), ("u64", np.nan), ("bool", 2)],
)
def test_scalars_that_do_not_fit(cpu, t, value):
    with refused(VALUE_ERROR, f"fill: 'value' is {value}, which {t} cannot hold"):
        evaluate(cpu, ops["fill"], t, value, shape=1)


def test_options_give_n_only_where_no_array_does(cpu):
    with refused(VALUE_ERROR, "greet: it has no array, so the options must give n"):
        probe["greet"](cpu, 1)
    with refused(VALUE_ERROR, "greet: n is too large"):
        probe["greet"](cpu, 1, n=2**63 - 1)
    with refused(VALUE_ERROR, "fill: its arguments settle n"):
        ops["fill"](cpu, poisoned(cpu, "u8", 3), 1, n=2)


def test_options_may_be_older_or_newer(cpu):
    class Newer(c.Structure):
        _fields_ = [("known", binding.Options), ("unknown", c.c_int64)]

    y = poisoned(cpu, "u8", 1)
    ops["fill"](cpu, y, 1, options=binding.Options(size=8, n=-1, batch=-1))
    ops["fill"](cpu, y, 2, options=Newer(binding.Options(size=c.sizeof(Newer))))
    with refused(UNSUPPORTED, "newer than this library"):
        ops["fill"](cpu, y, 3, options=Newer(binding.Options(size=c.sizeof(Newer)), 1))
    with refused(VALUE_ERROR, r"sizeof\(opgen_options\)"):
        ops["fill"](cpu, y, 4, options=binding.Options())
    assert_same(y.read(), [2])


@pytest.mark.parametrize("lists", [2, 1500])
def test_the_lists_of_a_batch_are_independent(queue, lists):
    m, g = given(queue, "f32", np.ones((lists, 4))), given(queue, "f32", np.zeros(4))
    apart = [own for at in range(lists) for own in (m[at], g, 0.5)]
    for last in [(m[0], g, 0.5), (m[0, 3:], g[3:], 0.5), (m[-1], m[0], 0.5)]:
        with refused(VALUE_ERROR, "overlaps 'm' of list .* must be independent"):
            ops["ema"](queue, *apart[:-3], *last, batch=lists)
    assert m.is_untouched()
    ops["ema"](queue, *apart, batch=lists)
    assert (m.read() == 0.5).all()


def test_a_batch_runs_whole_or_not_at_all(queue):
    a, b = poisoned(queue, "u8", 2), poisoned(queue, "f32", 3)
    with pytest.raises(OpgenError, match="in list 1 of the batch"):
        ops["fill"](queue, b, 1, a, 999, batch=2)
    assert b.is_untouched()
    ops["fill"](queue, a, 1, b, 2.5, batch=2)
    assert (a.read().tolist(), b.read().tolist()) == ([1, 1], [2.5] * 3)


@pytest.mark.parametrize("backend", ["cpu", pytest.param("gpu", marks=pytest.mark.gpu)])
def test_the_c_interface(backend):
    assert run_program("tests/interface", backend) == "ok\n"


def test_threads_that_share_a_cpu_queue_do_not_share_its_buffers(cpu):
    """The manual forbids this, but it is an easy mistake to make."""

    def total(value):
        x, y = given(cpu, "f16", np.full((300, 500), value)), poisoned(cpu, "f16", 500)
        for _ in range(200):
            ops["amax"](cpu, x, y, axes=[0])
            assert_same(y.read(), [value] * 500)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(total, range(4)))


@pytest.mark.toolchain  # it replaces malloc, as the sanitizers do
def test_a_call_allocates_nothing():
    assert run_program("tests/no_heap") == "0 allocations\n"


def test_a_c_file_can_include_the_list():
    listed = opgen("--list", ROOT / "ops.def").stdout.split()
    assert run_program("tests/x_macro").split() == [n for n in listed if ops[n].kind != "KERNEL"]


@pytest.mark.large
def test_the_runtimes_own_interface():
    assert run_program("tests/runtime") == "ok\n"


def test_schedules_fit_every_gpu_and_choose_the_right_kernels():
    assert run_program("tests/schedules") == "ok\n"


def test_the_demo_checks_itself():
    assert "correct" in run_program("examples/demo")
