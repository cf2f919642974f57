"""The calls that JAX must take part in: those that are traced, or that need new operands."""

import functools
import hashlib
import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import jax
import numpy as np

from .._call import Call, Values, arrays_of, in_written_order, shapes_of
from .._framework import Shape
from .._frameworks import framework_named
from .._gradient import gradient_of
from .._native import offer_to_xla, xla_handlers
from .._table import DTYPE_NAMES, TYPES, Entry
from .._transforms import batched
from .framework import Writable
from .lazy import with_kernel
from .manual import result_like, staged, varying_axes, varying_over

JAX: Any = framework_named("jax")
OLDEST = (0, 7)  # whose FFI tells a handler its device
TARGET = "opgen"
TENSOR, FLOAT, INT, UINT, POINTER, COMPLEX = range(1, 7)  # opgen_arg_kind
WIDER = {"i32": ("i64",), "u32": ("u64", "i64")}


@functools.cache
def _register_handlers() -> None:
    if JAX.version < OLDEST:
        raise RuntimeError(
            f"under jit, grad or vmap, opgen needs JAX 0.7 or later, not {jax.__version__}"
        )
    for platform, handler in zip(("cpu", "CUDA"), xla_handlers(), strict=True):
        jax.ffi.register_ffi_target(TARGET, handler, platform=platform)


@functools.cache
def _key_of(entry: Entry) -> int:
    """Unlike an address it is the same in every process, so compiled programs can be cached."""
    _register_handlers()
    digest = hashlib.sha256(f"{entry.library} {entry.name}".encode()).digest()
    key = int.from_bytes(digest[:7])
    offer_to_xla(key, entry.address)
    return key


def _encoded(scalar: Any) -> list[int]:
    if hasattr(scalar, "__index__") and -(2**63) <= (whole := operator.index(scalar)) < 2**64:
        return [INT, whole, 0] if whole < 2**63 else [UINT, whole - 2**64, 0]
    if np.iscomplexobj(scalar):
        return [COMPLEX, *np.array([scalar], np.complex128).view(np.int64).tolist()]
    return [FLOAT, int(np.float64(scalar).view(np.int64)), 0]


def _description(call: Call, values: Values, result_types: Sequence[int]) -> Any:
    """In the words that native/xla.c reads."""
    entry, axes = call.entry, call.axes or ()
    n = math.prod(call.shape) if call.shape is not None and entry.takes_n else 0
    words = [_key_of(entry), call.type, n, -1 if call.axes is None else len(axes), *axes]
    given, operands = iter(values), 0
    for argument in entry.arguments:
        value = None if argument.role == "out" else next(given)
        if argument.role == "out" and call.omitted >> entry.outs.index(argument) & 1:
            words += [POINTER, 0, 0]
        elif argument.is_written:
            words += [
                TENSOR,
                result_types[entry.written.index(argument)],
                ~entry.written.index(argument),
            ]
        else:
            words += (
                [TENSOR, JAX.type_of(value), operands] if argument.is_array else _encoded(value)
            )
        operands += argument.is_array and argument.role != "out"
    return np.array(words, np.int64)


def _types_of(entry: Entry, values: Values) -> list[int]:
    return [JAX.type_of(array) for array in arrays_of(entry, values)]


def _wider_types(call: Call, values: Values) -> dict[int, int]:
    """In 32-bit mode JAX has no 64-bit integers, so its own stand for those. By their places."""
    entry, types = call.entry, _types_of(call.entry, values)
    if jax.config.jax_enable_x64 or call.instances(types):
        return {}
    for at in call.instances([0 if TYPES[t] in WIDER else t for t in types]):
        wanted = {k: entry.given[k].types[at] for k in entry.arrays}
        changes = {k: t for k, t in wanted.items() if t != types[k]}
        if all(TYPES[t] in WIDER.get(TYPES[types[k]], ()) for k, t in changes.items()):
            return changes
    return {}


def _through_ffi(call: Call, values: Values) -> Values:
    entry, types = call.entry, _types_of(call.entry, values)
    shapes, places = shapes_of(entry, values), entry.arrays
    outs = zip(call.out_shapes(call.frame(shapes)), call.out_types(types), strict=True)
    results = in_written_order(entry, list(outs), [(shapes[at], types[at]) for at in entry.updated])
    aliases = {places.index(at): entry.written.index(entry.given[at]) for at in entry.updated}
    description = _description(call, values, [t for _, t in results])
    operands = with_kernel(entry, call.instance(types), [values[at] for at in places])
    wanted = [result_like(operands, shape, _dtype(t)) for shape, t in results]
    function = jax.ffi.ffi_call(TARGET, wanted, input_output_aliases=aliases)
    return tuple(function(*operands, call=description))


def _is_plain(array: Any) -> bool:
    return not isinstance(array, jax.core.Tracer) and len(array.devices()) == 1


def _directly(call: Call, values: Values) -> Values:
    """XLA would compile a program for each value of the scalars, and keep them all."""
    entry = call.entry
    with jax.ensure_compile_time_eval():
        copies = {at: jax.numpy.copy(values[at]) for at in entry.updated}
    given = [Writable(copies[at]) if at in copies else own for at, own in enumerate(values)]
    return in_written_order(entry, call.run(tuple(given)), list(copies.values()))


def _in_64_bits(work: Callable[[Call, Values], Values], call: Call, values: Values) -> Values:
    wider = _wider_types(call, values)
    with JAX.enable_x64(True):
        given = [
            own.astype(_dtype(wider[at])) if at in wider else own for at, own in enumerate(values)
        ]
        found = work(call, tuple(given))
    return tuple(own.astype(jax.dtypes.canonicalize_dtype(own.dtype)) for own in found)


def _dtype(t: int) -> Any:
    return getattr(jax.numpy, DTYPE_NAMES[t])


def _as_array(cotangent: Any, takes_none: bool) -> Any:
    """None for that of an integer result, and for zeros that are not needed."""
    if not isinstance(cotangent, jax.custom_derivatives.SymbolicZero):
        return cotangent
    is_needed = cotangent.dtype != jax.dtypes.float0 and not takes_none
    return jax.numpy.zeros(cotangent.shape, cotangent.dtype) if is_needed else None


class Arrays:
    """Those of _transforms.py."""

    def apply(self, call: Call, values: Values) -> Values:
        arrays = arrays_of(call.entry, values)
        function = Function(call, values, varying_axes(arrays))
        return tuple(staged(function.differentiable())(varying_over(function.axes, arrays)))

    def zeros(self, shape: Shape, t: int, like: Any) -> Any:
        return jax.numpy.zeros(shape, _dtype(t))

    def type_of(self, array: Any) -> int:
        return int(JAX.type_of(array))

    def sum_to(self, array: Any, shape: Shape) -> Any:
        return array.sum([axis for axis, extent in enumerate(shape) if extent == 1], keepdims=True)

    def broadcast_to(self, array: Any, shape: Shape) -> Any:
        return jax.numpy.broadcast_to(array, shape)

    def each_example(
        self, work: Callable[[Values], Values], values: Values, are_batched: Sequence[bool]
    ) -> Values:
        def one(own: list[Any]) -> Values:
            return work(
                tuple(
                    value if part is None else part for value, part in zip(values, own, strict=True)
                )
            )

        pairs = zip(values, are_batched, strict=True)
        return tuple(
            jax.lax.map(one, [value if is_batched else None for value, is_batched in pairs])
        )


class Function:
    """A call with its scalars, as a function of a list of its arrays."""

    def __init__(self, call: Call, values: Values, axes: frozenset[Any]) -> None:
        self.call, self.entry, self.axes = call, call.entry, axes
        self.scalars = [
            None if argument.is_array else value
            for argument, value in zip(self.entry.given, values, strict=False)
        ]
        self.shapes = shapes_of(self.entry, values)
        self.dtypes = [getattr(array, "dtype", None) for array in arrays_of(self.entry, values)]

    def values(self, arrays: Sequence[Any]) -> Values:
        pairs = zip(arrays, self.scalars, strict=True)
        return *(scalar if array is None else array for array, scalar in pairs), None

    def batchable(self) -> Any:
        function = jax.custom_batching.custom_vmap(
            lambda arrays: _in_64_bits(_through_ffi, self.call, self.values(arrays))
        )

        def rule(_: int, are_batched: list[Any], arrays: list[Any]) -> tuple[Values, Values]:
            flags = [*map(bool, are_batched[0]), False]
            results = batched(self.call, self.values(arrays), flags, Arrays())
            return results, (True,) * len(results)

        function.def_vmap(rule)
        return function

    def run(self, arrays: list[Any]) -> Values:
        given = [own for own in arrays if own is not None]
        if given and all(map(_is_plain, given)):
            return _in_64_bits(_directly, self.call, self.values(arrays))
        return tuple(self.batchable()(arrays))

    def differentiable(self) -> Any:
        if not self.entry.has_real_result:
            return lambda arrays: self.run(jax.lax.stop_gradient(arrays))
        function = jax.custom_vjp(lambda arrays: self.run(arrays))
        function.defvjp(
            lambda arrays: self._forward(function, arrays), self._backward, symbolic_zeros=True
        )
        return function

    def _forward(self, function: Any, primals: list[Any]) -> tuple[Values, Any]:
        gradient = gradient_of(self.entry)
        needs = [own is not None and own.perturbed for own in primals]
        gradient.check(needs)
        arrays = [own and own.value for own in primals]
        results = function(arrays)
        # As a tree with no leaves, which JAX leaves as it is.
        marks = [() if is_needed else None for is_needed in needs]
        return results, (gradient.kept(tuple(arrays), results)[0], marks)

    def _backward(self, residuals: Any, cotangents: Values) -> tuple[list[Any]]:
        (saved, marks), gradient = residuals, gradient_of(self.entry)
        gradients = [_as_array(own, gradient.takes_none) for own in cotangents]
        plan = gradient.plan(self.call, self.shapes, [mark is not None for mark in marks])
        kept = [*saved, *(self.scalars[at] for at in gradient.scalars)]
        found = gradient.of(plan, kept, gradients, Arrays())
        pairs = zip(found, self.dtypes, strict=True)
        cast = [None if own is None else own.astype(dtype) for own, dtype in pairs]
        return (varying_over(self.axes, cast),)


def _check(entry: Entry, values: Values) -> bool:
    """Whether each is what its argument needs."""
    for argument, value in zip(entry.given, values, strict=False):
        if isinstance(value, jax.core.Tracer) and not argument.is_array:
            raise TypeError(
                f"{entry.name}: '{argument.name}' is a scalar, which cannot be traced: "
                "make it a static argument, or a `uniform` in the list"
            )
        is_fit = (
            isinstance(value, jax.Array)
            if argument.is_array
            else np.isscalar(value) and not isinstance(value, str | bytes)
        )
        if not is_fit or argument.role == "opaque":
            return False
    return True


def take(call: Call, values: Values, outs: Values) -> Values | None:
    """Returns all that it writes as new arrays, or None for a call that is no concern of JAX's."""
    is_traced = any(isinstance(value, jax.core.Tracer) for value in values)
    if outs or not _check(call.entry, values):
        return None
    if not (is_traced or call.entry.updated or _wider_types(call, values)):
        return None
    if call.entry.compacts and is_traced:
        raise TypeError(
            f"{call.entry.name}: its results' length depends on the data, which JAX cannot trace"
        )
    return Arrays().apply(call, values)
