from typing import Any, TypeAlias

_Values: TypeAlias = tuple[Any, ...]
# T or zero, n, the axes, an array that says where to run, and perhaps a bit for each omitted `out`.
_Axes: TypeAlias = tuple[int, ...] | None
_Options: TypeAlias = tuple[int, int, _Axes, Any] | tuple[int, int, _Axes, Any, int] | None

# Why a call was not made. It holds an exception, which is taken out to be raised: the frames that
# still held it would form a cycle with its traceback, and keep the call's arrays alive.
class Declined(list[Exception]): ...

WANTS_GRADIENT: Declined

# Calls the opgen_op at `address`. `given` holds its arguments but for the `out` ones.
# If it cannot make the call, it returns a Declined.
def run(address: int, given: _Values, outs: _Values, options: _Options, /) -> Any: ...

# The same with new outputs, which it returns: one, or a tuple. In a batch each is a list.
# It also makes a call that needs PyTorch's autograd and nothing more.
def run_into_new(
    address: int,
    given: _Values,
    options: _Options,
    shape: tuple[int, ...] | None,
    keeps_axes: bool,
    /,
) -> Any: ...

# Of the torch.autograd.Function in _torch/eager.py. The second is a method of any object.
def forward(context: Any, shortcut: Any, /, *given: Any) -> Any: ...
def backward(context: Any, /, *gradients: Any) -> _Values: ...

# Waits for each GPU that has been used, and raises a `require` that failed there.
def sync() -> None: ...

# Ahead of a call that XLA will make: has NVRTC compile the instance, or else _build/lazy.py.
# The CPU has no architecture.
def compile_launcher(address: int, instance: int, architecture: int, /) -> None: ...

# Tells the opgen_library at `address` its file and its cache. Returns whether it uses NVRTC.
def open_program(address: int, file: bytes, cache: bytes | None, specialize: bool, /) -> bool: ...

# Of a lazy or on-demand library's sources. Any other has none.
def program_digest(address: int, /) -> str | None: ...

# Writes all the kernels of an instance, if any of them has been compiled on demand.
def compile_kernels(address: int, instance: int, architecture: int, folder: bytes, /) -> None: ...

# As in opgen/jit.h.
def suggest_nvrtc(paths: bytes, /) -> None: ...
def nvrtc_version() -> int: ...

# Calls the function, and times the launch that it makes. Returns the seconds of that and of a copy,
# the bytes, and each kernel's name, blocks, threads and why it is not specialised; or None if it
# has made none.
def measure_call(
    function: Any, arguments: _Values, keywords: dict[str, Any], /
) -> tuple[float, float, int, list[tuple[str, int, int, str | None]]] | None: ...

# An opgen_shape_rules: a bit for each folded axis, and two rules for each extent.
def shape_rules(
    address: int, rank: int, shape: str, axes: tuple[int, ...] | None, /
) -> tuple[int, tuple[tuple[tuple[int, ...], tuple[int, ...]], ...]]: ...

# By opgen_type: the list's name for it, and the frameworks'.
def read_types() -> tuple[tuple[str, str], ...]: ...

# For each operator of the opgen_library at `address`, the fields of an Entry of _table.py.
def read_library(address: int, /) -> tuple[_Values, ...]: ...

# Capsules of XLA's handlers, for the CPU and for CUDA. They call an operator by its key.
def xla_handlers() -> tuple[Any, Any]: ...
def offer_to_xla(key: int, address: int, /) -> None: ...
