"""Operators as PyTorch's dispatcher knows them, for compilers and tracers.

Each is registered when it is first traced. NAME is a pure Call, and NAME_ updates in place.
"""

import functools
import hashlib
from typing import Any

import torch
from torch._functorch._aot_autograd.functional_utils import from_fun
from torch.fx.experimental import proxy_tensor, symbolic_shapes
from torch.utils import checkpoint

from .._call import Call, Values, in_written_order
from .._table import ENTRIES, Entry
from .._transforms import batched
from .autograd import Tensors, differentiate, run_purely, save, to_the_front
from .framework import constant

# The fields of a Call but its address, after `like`.
OPTIONS = (
    "Tensor? like, int type, int[]? axes, bool keepdims, SymInt[]? shape, bool keeps_order, "
    "int omitted"
)
FIELDS = len(Call._fields) - 1
_library = torch.library.Library("opgen", "FRAGMENT")


def _schema(entry: Entry, in_place: bool) -> str:
    parameters = []
    for at, argument in enumerate(entry.given):
        tensor = f"Tensor(a{at}!)" if in_place and argument.is_written else "Tensor"
        kind = tensor + "?" * entry.is_opaque if argument.is_array else "Scalar"
        parameters.append(f"{kind} {argument.name}_")
    parameters += [f"Tensor? varying{at}" for at in entry.real_scalars]
    results = ", ".join(["Tensor"] * len(entry.outs if in_place else entry.written))
    return f"({', '.join([*parameters, OPTIONS])}) -> ({results})"


def _read(entry: Entry, arguments: Values, number_of: Any = lambda own: own) -> tuple[Call, Values]:
    fields = [tuple(field) if isinstance(field, list) else field for field in arguments[-FIELDS:]]
    values = list(arguments[: len(entry.given)])
    for at, varying in zip(entry.real_scalars, arguments[len(values) :], strict=False):
        values[at] = values[at] if varying is None else number_of(varying)
    return Call._make([entry.address, *fields]), (*values, arguments[-FIELDS - 1])


def _as_tensor_if_varying(number: Any) -> Any:
    """A compiler would compile again for each value of a float that an operator took as such."""
    if isinstance(number, (float, torch.SymFloat)) and not symbolic_shapes.has_static_value(number):
        return torch.ones((), dtype=torch.float64, device="cpu") * number
    return number if isinstance(number, torch.Tensor) else None


def _as_returned(results: Any) -> Any:
    return results[0] if len(results) == 1 else tuple(results) or None


def _as_tuple(returned: Any) -> Values:
    return (returned,) if isinstance(returned, torch.Tensor) else tuple(returned or ())


def _fake_results(call: Call, values: Values) -> Values:
    updated = [torch.empty_like(values[at]) for at in call.entry.updated]
    return in_written_order(call.entry, _fake_outs(call, values), updated)


def _fake_outs(call: Call, values: Values) -> list[Any]:
    return call.new_outs(values) if call.entry.outs else []


def _define(entry: Entry, name: str, in_place: bool, real: Any, fake: Any) -> None:
    def adapted(work: Any, number_of: Any) -> Any:
        return lambda *arguments: _as_returned(work(*_read(entry, arguments, number_of)))

    tags = (torch.Tag.needs_fixed_stride_order, torch.Tag.pt2_compliant_tag)
    _library.define(name + _schema(entry, in_place), tags=tags)
    _library.impl(name, adapted(real, float), "CompositeExplicitAutograd")
    torch.library.register_fake(f"opgen::{name}", adapted(fake, lambda own: 0), lib=_library)


def _forbid_recomputing(tensor: Any) -> None:
    """To save memory a compiler may work a value out again, even a seed that randint drew."""
    mode = proxy_tensor.get_proxy_mode()
    traced = mode and proxy_tensor.get_proxy_slot(from_fun(tensor), mode.tracer, None)
    if traced:
        traced.proxy.node.meta["recompute"] = checkpoint.CheckpointPolicy.MUST_SAVE


def _add_transforms(entry: Entry, name: str) -> None:
    def setup(ctx: Any, inputs: Values, output: Any) -> None:
        for argument, value in zip(entry.given, inputs, strict=False):
            if argument.role == "uniform":
                _forbid_recomputing(value)
        save(ctx, *_read(entry, inputs), _as_tuple(output))

    def backward(context: Any, *gradients: Any) -> Values:
        found = differentiate(context, context.needs_input_grad, gradients, RECORDED)
        return *found, *[None] * (len(entry.real_scalars) + FIELDS)

    def vmap(_: Any, axes: Values, *arguments: Any) -> tuple[Any, Any]:
        call, values = _read(entry, arguments)
        own_axes = (*axes[: len(entry.given)], axes[-FIELDS - 1])
        results = batched(call, *to_the_front(values, own_axes), RECORDED)
        return _as_returned(results), _as_returned([0] * len(results))

    torch.library.register_autograd(name, backward, setup_context=setup, lib=_library)
    torch.library.register_vmap(name, vmap, lib=_library)


@functools.cache
def _register(address: int) -> str:
    entry = ENTRIES[address]
    # Compilers cache graphs on disk by name, so the name must change with whatever shapes a graph.
    identity = [own.description() for own in (entry, entry.backward) if own]
    name = f"{entry.name}_{hashlib.sha256(repr(identity).encode()).hexdigest()[:8]}"
    if entry.backward and entry.backward is not entry:  # a cached graph calls it with no tracing
        _register(entry.backward.address)
    if entry.written:
        _define(entry, name, False, run_purely, _fake_results)
        _add_transforms(entry, f"opgen::{name}")
    if entry.updated:
        _define(entry, f"{name}_", True, Call.run, _fake_outs)
    return name


@constant
def registered_name(key: str) -> str:
    return _register(int(key))


def registered(address: int, in_place: bool = False) -> Any:
    return getattr(
        torch.ops.opgen, registered_name(ENTRIES[address].key) + ("_" if in_place else "")
    ).default


def record(call: Call, values: Values, in_place: bool = False) -> Values:
    options = call.type, call.axes, call.keepdims, call.shape, call.keeps_order, call.omitted
    given, varying = list(values[:-1]), []
    for at in ENTRIES[call.address].real_scalars:
        varying.append(_as_tensor_if_varying(given[at]))
        given[at] = given[at] if varying[-1] is None else 0
    return _as_tuple(registered(call.address, in_place)(*given, *varying, values[-1], *options))


class Recorded(Tensors):
    """For the dispatcher's own rules, within which no autograd.Function can run."""

    def apply(self, call: Call, values: Values) -> Values:
        return record(call, values)


TENSORS, RECORDED = Tensors(record), Recorded(record)
