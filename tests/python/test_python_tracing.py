"""Operators under torch.compile, torch.export, torch.func and autocast."""

import fractions
import io
import shutil

import numpy
import pytest
from support.gradients import DIFFERENTIABLE, call_of, entries_of, trained, wanted_of
from support.package import model, opgen, ops, output_of
from support.tensors import (
    assert_same_with_gradients,
    needs_tracing,
    normal,
    on_each_device,
    tensors_of,
    torch,
    usable,
)
from torch._dynamo.testing import CompileCounterWithBackend
from torch.fx.experimental.proxy_tensor import make_fx

F = torch.nn.functional
# The warnings are PyTorch's, about its own older interfaces.
pytestmark = [needs_tracing, pytest.mark.filterwarnings("ignore")]
WITHOUT_GRADIENTS = [
    (library, name)
    for library in (ops, model)
    for name, entry in entries_of(library).items()
    if name not in DIFFERENTIABLE and not entry.is_opaque
]


@pytest.fixture(autouse=True)
def fresh_compiler():
    torch.compiler.reset()


class Recorder(torch.overrides.TorchFunctionMode):
    def __torch_function__(self, function, _, arguments=(), keywords=None):
        if getattr(function, "namespace", None) == "opgen":
            self.function, self.arguments = function, arguments
        return function(*arguments, **keywords or {})


@pytest.mark.parametrize(
    ("library", "name"),
    [*((trained, name) for name in DIFFERENTIABLE if name != "quantize_fp8"), *WITHOUT_GRADIENTS],
    ids=lambda own: own if isinstance(own, str) else "",
)
def test_opcheck_passes_every_operator(library, name):
    values, keywords = call_of(library, name)
    inputs = tensors_of(values, "cpu")
    if "shape" in keywords:
        keywords = keywords | {"like": torch.empty(0)}
    with Recorder() as seen:
        make_fx(lambda: library[name](*inputs, **keywords))()
    for at in (
        wanted_of(name) if library is trained and not seen.function._schema.is_mutable else []
    ):
        inputs[at].requires_grad_()
    torch.library.opcheck(seen.function, seen.arguments)


def block(x, w, labels):
    y = trained.layer_norm(x, w, w, eps=1e-3)
    z = trained.softmax(trained.mul(trained.gelu(y), w), axis=0)
    return trained.cross_entropy(z, labels) + trained.sum(x, axis=(-1,), keepdims=True).squeeze(1)


def plain_block(x, w, labels):
    z = (F.gelu(F.layer_norm(x, w.shape, w, w, 1e-3)) * w).softmax(0)
    return F.cross_entropy(z, labels, reduction="none") + x.sum(-1)


def inputs_of(device, rows, n):
    return normal(device, rows, n), normal(device, n), torch.randint(n, (rows,), device=device)


class Block(torch.nn.Module):
    def forward(self, x, w, labels):
        return block(x, w, labels)


@on_each_device
def test_one_compiled_graph_serves_every_shape(device):
    compiled = torch.compile(block, fullgraph=True, dynamic=True)
    assert_same_with_gradients(compiled, plain_block, *inputs_of(device, 4, 6))
    with torch._dynamo.config.patch(error_on_recompile=True):
        assert_same_with_gradients(compiled, plain_block, *inputs_of(device, 7, 33))


@pytest.mark.gpu
def test_cuda_graphs():
    compiled = torch.compile(block, fullgraph=True, mode="reduce-overhead")
    torch._dynamo.utils.counters.clear()
    for _ in range(5):
        torch.compiler.cudagraph_mark_step_begin()
        assert_same_with_gradients(compiled, plain_block, *inputs_of(usable("cuda"), 300, 64))
    assert not torch._dynamo.utils.counters["inductor"]["cudagraph_skips"]


@on_each_device
def test_updates_and_outputs_are_compiled(device):
    def work(x, m, sums, out, bins):
        ops.histogram(bins, x, -100, 0.001)
        ops.ema(m, x, 0.5)
        ops.add_at(sums, ops.iota(0, shape=x.shape, dtype=torch.int64, like=x), m)
        ops.sum(sums, out=out)
        first, second = ops.neg([m, x])
        return first + second + ops.from_f32(x.float(), dtype=torch.float64)

    x = normal(device, 4, grad=False)
    m, sums, out = torch.ones_like(x), x.new_zeros(4), x.new_zeros(())
    bins = x.new_zeros(2, dtype=torch.int64)
    result = torch.compile(work, fullgraph=torch.__version__ >= "2.16")(x, m, sums, out, bins)
    assert bins.tolist() == [4, 0]
    mean = (1 + x) / 2
    torch.testing.assert_close((m, sums, out, result), (mean, mean, mean.sum(), -mean))


def test_the_compiler_does_not_read_sys_modules():
    """PyTorch 2.11 goes through all of it, and fails if another thread imports meanwhile."""
    guards = torch._dynamo.explain(block)(*inputs_of("cpu", 4, 6)).out_guards
    assert guards and not [own.name for own in guards if "sys.modules" in own.name]


def test_calls_that_break_the_graph_mix_with_those_that_do_not():
    def work(x, array):
        for name in ("neg", "abs", "exp", "relu", "tanh"):
            array = ops[name](array)
            x = ops.clamp(ops[name](x), fractions.Fraction(-9), numpy.float32(9))
        return x, array

    x = normal("cpu", 3, grad=False)
    got, array = torch.compile(work, backend="aot_eager")(x, x.numpy())
    torch.testing.assert_close(
        (got, torch.as_tensor(array)), (x.abs().exp().clamp(max=9).tanh(), x.abs().exp().tanh())
    )


@pytest.mark.parametrize("strict", [False, True])
def test_export_with_dynamic_shapes(strict):
    rows, n = torch.export.Dim("rows"), torch.export.Dim("n")
    shapes = ((rows, n), (n,), (rows,))
    program = torch.export.export(
        Block(), inputs_of("cpu", 4, 6), dynamic_shapes=shapes, strict=strict
    )
    assert_same_with_gradients(program.module(), plain_block, *inputs_of("cpu", 5, 9))


def test_another_process_loads_an_export():
    class Negation(torch.nn.Module):
        def forward(self, x):
            return ops.neg(x)

    file = io.BytesIO()
    torch.export.save(torch.export.export(Negation(), (torch.ones(2),)), file)
    code = f"""
        assert "neg" in opgen.register_with_torch(ops)
        print(torch.export.load(io.BytesIO({file.getvalue()!r})).module()(torch.ones(2)).tolist())
    """
    assert output_of("import io, torch", code) == "[-1.0, -1.0]\n"


@pytest.mark.toolchain
def test_a_rebuilt_library_gets_no_stale_graph_from_the_compilers_cache(tmp_path):
    """Each version lies at one path, as Meson's does, and its operators keep their arguments."""
    code = f"""
        mine = opgen.load("{tmp_path}/libops.so")
        opgen.register_with_torch(mine)
        x = torch.ones(2, 2, requires_grad=True)
        torch.compile(lambda a: mine.f(a), fullgraph=True)(x).sum().backward()
        y = torch.compile(torch.vmap(lambda a: mine.g(a)), fullgraph=True)(x.detach())
        print(x.grad[0, 0].item(), y.flatten().tolist())
    """
    first = f"import os; os.environ['TORCHINDUCTOR_CACHE_DIR'] = '{tmp_path}/graphs'; import torch"
    for backward, body, expected in [
        ("twice", "x", "2.0 [1.0, 1.0, 1.0, 1.0]\n"),
        ("thrice", "x * i", "3.0 [0.0, 1.0, 0.0, 1.0]\n"),
    ]:
        (tmp_path / "ops.def").write_text(f"""
            MAP(f, f32, (in T x, out T y), y = x) GRADIENT(f, {backward})
            MAP(twice, f32, (in T grad_y, out T grad_x), grad_x = 2 * grad_y)
            MAP(thrice, f32, (in T grad_y, out T grad_x), grad_x = 3 * grad_y)
            MAP(g, f32, (in T x, out T y), y = {body})
        """)
        library = opgen.build(tmp_path / "ops.def", cache=tmp_path, cuda=False, progress=False)
        shutil.copy(library.__file__, tmp_path / "libops.so")
        assert output_of(first, code) == expected


def test_a_trace_that_needs_a_missing_gradient_raises():
    traced = make_fx(lambda x: ops.exp(x))(normal("cpu", 3))
    with pytest.raises(RuntimeError, match="exp: 'x' requires a gradient"):
        traced(normal("cpu", 3)).sum().backward()


def test_meta_tensors_have_shapes():
    q, scale = model.quantize_fp8(torch.empty(4, 8, device="meta"), keepdims=True)
    assert (q.shape, q.dtype, scale.shape) == ((4, 8), torch.float8_e4m3fn, (4, 1)) and q.is_meta
    with pytest.raises(TypeError, match="exp: where 'x' is i32, it has no instance"):
        ops.exp(torch.empty(4, device="meta", dtype=torch.int32))


@on_each_device
@pytest.mark.parametrize(
    "name",
    [
        "mul",
        "by_position",
        "numbered",
        "spread",
        "layer_norm",
        "root_mean",
        "earlier",
        "take",
        "cross_entropy",
        "dropout",
    ],
)
def test_under_vmap_each_example_is_alone(device, name):
    examples = [tensors_of(call_of(trained, name, seed)[0], device) for seed in range(3)]
    keywords = call_of(trained, name)[1]
    arrays = [at for at, own in enumerate(examples[0]) if torch.is_tensor(own)]

    def function(*values):
        results = trained[name](*values, **keywords)
        return results if isinstance(results, tuple) else (results,)

    for chosen in [arrays, *([at] for at in arrays)]:
        own = [
            [e[at] if at in chosen else value for at, value in enumerate(examples[0])]
            for e in examples
        ]
        stacked = [
            torch.stack(column, -1) if at in chosen else column[0]
            for at, column in enumerate(zip(*own, strict=True))
        ]
        axes = tuple(-1 if at in chosen else None for at in range(len(stacked)))
        expected = tuple(map(torch.stack, zip(*(function(*values) for values in own), strict=True)))
        torch.testing.assert_close(torch.vmap(function, axes)(*stacked), expected)


@on_each_device
def test_function_transforms_compose(device):
    x, w = normal(device, 2, 3, 5, grad=False), normal(device, 5, grad=False)
    for transform in [
        lambda f: torch.vmap(torch.func.grad(lambda a, b: f(a, b).sin().sum(), 1), (0, None)),
        lambda f: torch.func.grad(lambda a, b: torch.vmap(f, (1, None))(a, b).sin().sum(), (0, 1)),
        lambda f: torch.func.jacrev(f, (0, 1)),
        torch.func.functionalize,
        lambda f: torch.compile(torch.vmap(f, (0, None)), fullgraph=True, backend="aot_eager"),
    ]:
        expected = transform(lambda a, b: a * (a.square().mean(-1, True) + 1e-6).rsqrt() * b)(x, w)
        torch.testing.assert_close(transform(lambda a, b: trained.rms_norm(a, b))(x, w), expected)


def test_vmap_over_no_examples():
    x, w = normal("cpu", 0, 4), normal("cpu", 4)
    assert torch.vmap(trained.rms_norm)(x, x).shape == (0, 4)
    y = torch.vmap(lambda own: trained.rms_norm(w, own))(x)
    assert y.shape == (0, 4) and torch.autograd.grad(y.sum(), w)[0].tolist() == [0] * 4


def test_updates_under_vmap():
    m, g = normal("cpu", 2, 3, grad=False), normal("cpu", 3, grad=False)
    expected = (m + g) / 2
    torch.vmap(lambda own: ops.ema(own, g, 0.5))(m)
    torch.testing.assert_close(m, expected)


def test_forward_mode_and_second_derivatives_raise():
    x = normal("cpu", grad=False)
    with pytest.raises((RuntimeError, TypeError), match="tangent|DLPack"):
        torch.func.jvp(trained.exp, (x,), (x,))
    with pytest.raises(RuntimeError, match="requires a gradient"):
        torch.func.grad(torch.func.grad(trained.exp))(x)
    with pytest.raises((RuntimeError, TypeError), match="tangent|DLPack"):
        torch.compile(lambda a: torch.func.jvp(trained.exp, (a,), (a,)), backend="eager")(x)


@on_each_device
@pytest.mark.parametrize(
    "wrap",
    [lambda f: f, lambda f: torch.compile(f, fullgraph=True, backend="aot_eager")],
    ids=["eager", "compiled"],
)
def test_autocast_widens_only_what_has_no_instance(device, wrap):
    def work(x, matrix, w):
        product = x @ matrix
        return trained.rms_norm(product, w), trained.add(product, x)

    inputs = [normal(device, *shape, dtype=torch.float32) for shape in [(4, 8), (8, 8), (8,)]]
    with torch.autocast(device, torch.bfloat16):
        normed, total = wrap(work)(*inputs)
        product = inputs[0] @ inputs[1]
        with torch.no_grad():
            assert torch.equal(trained.add(product, inputs[0]), total)
    assert normed.dtype == torch.bfloat16 and torch.equal(total, product + inputs[0])
    found = torch.autograd.grad(normed.sum() + total.sum(), inputs)
    assert all(own.dtype == torch.float32 and own.isfinite().all() for own in found)
    with pytest.raises(TypeError, match="'y' is f32"):
        trained.add(product, inputs[0])


@on_each_device
def test_new_outputs_can_follow_their_inputs_order(device):
    x = normal(device, 2, 3, 4, 5).to(memory_format=torch.channels_last)
    bias = normal(device, 3, 1, 1)
    for function in (
        lambda: trained.add(bias, x, order="K"),
        torch.compile(lambda: trained.add(bias, x, order="K"), fullgraph=True),
    ):
        assert function().stride() == x.stride() and torch.equal(function(), x + bias)
    assert trained.add(bias, x).is_contiguous()
    assert trained.sum(x, axis=2, order="K").stride() == (15, 1, 3)
    assert_same_with_gradients(lambda a: trained.exp(a, order="K"), torch.exp, x)


def test_order_in_numpy_and_as_an_arguments_name():
    x = normal("cpu", 2, 3, grad=False).numpy().T
    assert ops.neg(x, order="K").flags.f_contiguous and (ops.neg(x, order="K") == -x).all()
    assert trained.ordered_by(x, order=x, order_="K").flags.f_contiguous
    with pytest.raises(ValueError, match='order is "C" or "K"'):
        ops.neg(x, order="F")
    assert opgen.register_with_torch(model).keys() == set(model)


@on_each_device
@pytest.mark.parametrize("backend", ["aot_eager", "inductor"])
def test_a_float_that_changes_is_compiled_twice_at_most(device, backend):
    counter = CompileCounterWithBackend(backend)
    step = torch.compile(lambda m, g, beta: ops.ema(m, g, beta), backend=counter, fullgraph=True)
    for beta in numpy.linspace(0.1, 0.9, 12).tolist():
        m = torch.ones(3, device=usable(device))
        assert step(m, 0 * m, beta).tolist() == pytest.approx([beta] * 3)
    assert counter.frame_count <= 2


@on_each_device
def test_a_float_that_changes_reaches_the_backward(device):
    clamp = torch.compile(trained.clamp, backend="aot_eager", fullgraph=True)
    for low in (0.5, 1.5, 2.5):
        x = torch.arange(4.0, device=usable(device), requires_grad=True)
        assert torch.autograd.grad(clamp(x, low, 9.0).sum(), x)[0].sum() == 3.5 - low


@on_each_device
@pytest.mark.parametrize("backend", ["aot_eager", "inductor"])
def test_a_compiler_that_saves_memory_draws_no_seed_again(device, backend):
    def layers(x, w):
        for _ in range(3):
            x = trained.dropout(x * w, torch.randint(2**62, (), device=x.device), 0.25)
        return x

    x, w = torch.ones(2, 1000, device=usable(device), requires_grad=True)
    with torch._functorch.config.patch(activation_memory_budget=0.5):
        y = torch.compile(layers, backend=backend, fullgraph=True)(x, w)
    torch.testing.assert_close(torch.autograd.grad(y.sum(), (x, w)), (y, 3 * y))
