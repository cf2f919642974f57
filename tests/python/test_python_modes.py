"""PyTorch tensors that are not plain memory, and modes that need to see a call.

Each gives the right value, or raises with the reason.
"""

import copy
import io

import pytest
from support.package import ops, output_of
from support.tensors import can_trace, needs_tracing, torch
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.autograd import forward_ad
from torch.fx.experimental.proxy_tensor import make_fx
from torch.utils.flop_counter import FlopCounterMode

REASONS = "being traced|has no storage|requires a gradient|has a tangent|through DLPack|plain array"


def double(x):
    return ops.add(x, x)


class Doubler(torch.nn.Module):
    def __init__(self, function=double):
        super().__init__()
        self.function = function

    def forward(self, x):
        return self.function(x)


TRACERS = {
    "make_fx": lambda f, x: make_fx(f)(x),
    "make_fx before dispatch": lambda f, x: make_fx(f, pre_dispatch=True)(x),
    "make_fx with fake tensors": lambda f, x: make_fx(f, tracing_mode="fake")(x),
    "export": lambda f, x: torch.export.export(Doubler(f), (x,), strict=False).module(),
}
if hasattr(torch.jit, "trace"):
    TRACERS["jit"] = lambda f, x: torch.jit.trace(f, x)
pytestmark = pytest.mark.filterwarnings("ignore")  # PyTorch's, about its own older interfaces


def into_its_own_output(x):
    return ops.add(x, x, out=torch.empty_like(x))


def in_place(x):
    own = x.clone()
    ops.axpy(1, x, own)
    return own


@pytest.mark.parametrize("tracer", TRACERS)
@pytest.mark.parametrize("function", [double, into_its_own_output, in_place])
def test_a_trace_has_the_call(tracer, function):
    if not can_trace:
        with pytest.raises((RuntimeError, TypeError), match="being traced|has no storage"):
            TRACERS[tracer](function, torch.ones(4))
        return
    traced = TRACERS[tracer](function, torch.ones(4))
    assert traced(torch.arange(4.0)).tolist() == [0, 2, 4, 6]


@pytest.fixture(scope="module")
def registered():
    op = torch.library.custom_op(
        "test::double", double, mutates_args=(), schema="(Tensor x) -> Tensor"
    )
    op.register_fake(torch.empty_like)
    return op


@pytest.mark.parametrize("tracer", TRACERS)
def test_a_custom_op_can_wrap_a_call(tracer, registered):
    traced = TRACERS[tracer](lambda x: registered(x), torch.ones(4))
    assert traced(torch.arange(4.0)).tolist() == [0, 2, 4, 6]


@pytest.mark.parametrize("backend", ["eager", "aot_eager"])
def test_compiled_code_calls_the_operator(backend):
    def work(x):
        y = ops.add(x + 1, x)
        ops.neg(y, out=y)
        return 2 * y + ops.sum(x, axis=0)

    compiled = torch.compile(work, backend=backend)
    for x in (torch.ones(3), torch.arange(3.0), torch.arange(5.0)):
        assert torch.equal(compiled(x), x.sum() - 2 * (2 * x + 1))


def test_a_tangent_is_never_lost():
    x = torch.ones(2)
    with forward_ad.dual_level():
        dual = forward_ad.make_dual(x, x.clone())
        for call in (lambda: double(dual), lambda: ops.neg(x, out=dual), lambda: double([x, dual])):
            with pytest.raises(RuntimeError, match="has a tangent"):
                call()
        assert double(torch.ones(1)) == 2


@needs_tracing
def test_function_transforms():
    x = torch.arange(6.0).view(3, 2)
    assert torch.equal(torch.vmap(double)(x), 2 * x)
    assert torch.equal(
        torch.func.functionalize(lambda a: double(a.add_(1)[1:]))(x * 1), 2 * x[1:] + 2
    )
    with pytest.raises(RuntimeError, match="sum: 'x' requires a gradient"):
        torch.func.grad(lambda a: ops.sum(a))(x)
    with pytest.raises((RuntimeError, TypeError, ValueError), match=REASONS):
        torch.func.jvp(double, (x,), (x,))


class Wrapper(torch.Tensor):
    """Has a shape and no memory, as a DTensor does."""

    @staticmethod
    def __new__(cls):
        return torch.Tensor._make_wrapper_subclass(cls, (6,), strides=(1,), storage_offset=2)

    @classmethod
    def __torch_dispatch__(cls, *_):
        return NotImplemented


def freed():
    view = torch.ones(8)[2:]
    view.untyped_storage().resize_(0)
    return view


@needs_tracing
def test_a_fake_tensor_gives_a_fake_result():
    with FakeTensorMode():
        x = torch.ones(8, 3)[2:]
    assert type(ops.sum(x, axis=1)) is type(x) and ops.sum(x, axis=1).shape == (6,)


@pytest.mark.parametrize("make", [Wrapper, freed])
def test_a_tensor_with_no_storage_is_refused(make):
    with pytest.raises(
        (TypeError, ValueError), match="sum: 'x' .*(has no storage|storage of size 0)"
    ):
        ops.sum(make(), out=torch.zeros(()))
    with pytest.raises(
        (TypeError, ValueError), match="copy: 'y' .*(has no storage|storage of size 0)"
    ):
        ops.copy(torch.ones(6), out=make())


def test_other_tensors_that_are_not_plain_memory():
    nested = torch.nested.nested_tensor([torch.ones(1), torch.ones(2)])
    masked = torch.masked.masked_tensor(torch.ones(2), torch.tensor([True, False]))
    for tensor in (nested, masked, torch.nn.UninitializedBuffer()):
        with pytest.raises((RuntimeError, TypeError, ValueError), match="sum: 'x' "):
            ops.sum(tensor, out=torch.zeros(()))


def test_plain_subclasses_and_modes_that_only_look_on_work():
    class Tagged(torch.Tensor):
        pass

    assert double(torch.ones(1).as_subclass(Tagged)) == 2
    with FlopCounterMode(display=False), torch.device("cpu"), torch.autocast("cpu"):
        assert double(torch.ones(1)) == 2


def test_a_module_that_holds_operators_is_copied_and_saved():
    module, file = Doubler(ops.neg), io.BytesIO()
    module.library = ops
    torch.save(module, file)
    for other in (
        copy.deepcopy(module),
        torch.load(io.BytesIO(file.getvalue()), weights_only=False),
    ):
        assert other(torch.ones(1)) == -1 and other.library.neg(torch.ones(1)) == -1


def test_a_child_of_a_threaded_parent_may_be_first_to_import():
    parent = """
        import os, signal, torch
        torch.set_num_threads(2)
        torch.ones(2**22).exp().sum()
        if os.fork():
            os._exit(os.waitstatus_to_exitcode(os.wait()[1]))
        signal.alarm(60)
    """
    child = (
        "import numpy as np; print([ops.add(x, x).sum().item() for x in map(np.ones, (4, 2**20))])"
    )
    assert output_of(parent, child) == f"{[8.0, 2.0**21]}\n"
