"""opgen.h through ctypes. It uses no macro, inline function or struct passed by value."""

import ctypes as c
import functools
import shutil

import numpy as np

from . import types
from .paths import BUILD, run

AUTO, CPU, CUDA = range(3)
TYPE_ERROR, VALUE_ERROR, UNSUPPORTED, MEMORY_ERROR, DEVICE_ERROR = range(1, 6)
GENERAL = 512  # OPGEN_FORCE_GENERAL
KINDS = [None, "MAP", "REDUCE", "SCAN", "SCATTER", "KERNEL", "ROW", "SELECT", "SORT"]
ROLES = [None, "in", "out", "inout", "lookup", "uniform", "target", "scalar"]
ROLES += ["pointer", "const pointer", "opaque"]
EXTENTS = [None, "element", "row", "whole", "single", "unknown", "column", "front", "segment"]
EXTENTS += ["folded", "sorted"]
TYPES = [None, *types.TABLE, "struct"]


class Tensor(c.Structure):
    _fields_ = [
        ("data", c.c_void_p),
        ("device_type", c.c_int32),
        ("device_id", c.c_int32),
        ("ndim", c.c_int32),
        ("code", c.c_uint8),
        ("bits", c.c_uint8),
        ("lanes", c.c_uint16),
        ("shape", c.POINTER(c.c_int64)),
        ("strides", c.POINTER(c.c_int64)),
        ("byte_offset", c.c_uint64),
    ]


class Value(c.Union):
    _fields_ = [
        ("tensor", c.POINTER(Tensor)),
        ("real", c.c_double),
        ("integer", c.c_int64),
        ("natural", c.c_uint64),
        ("pointer", c.c_void_p),
    ]


class Arg(c.Structure):
    _fields_ = [("kind", c.c_int), ("value", Value)]


class Options(c.Structure):
    _fields_ = [
        ("size", c.c_uint32),
        ("type", c.c_int),
        ("n", c.c_int64),
        ("batch", c.c_int64),
        ("axes", c.POINTER(c.c_int)),
        ("naxes", c.c_int64),
    ]


class OpgenError(Exception):
    def __init__(self, status, message):
        super().__init__(message)
        self.status = status


@functools.cache
def runtime():
    library = c.CDLL(str(BUILD / "libopgen.so"))
    for name in [
        "last_error",
        "queue_device_name",
        "op_name",
        "op_doc",
        "op_arg_name",
        "library_prefix",
    ]:
        getattr(library, f"opgen_{name}").restype = c.c_char_p
    library.opgen_find.restype = library.opgen_library_op.restype = c.c_void_p
    return library


def check(status):
    if status != 0:
        raise OpgenError(status, runtime().opgen_last_error().decode())


def machine_has_gpu():
    return bool(shutil.which("nvidia-smi")) and run("nvidia-smi", "-L", check=False).returncode == 0


def int64s(values):
    return (c.c_int64 * len(values))(*values)


class Queue:
    def __init__(self, backend, device=0, is_specialized=False):
        self.is_specialized = is_specialized
        self.handle = c.c_void_p()
        check(runtime().opgen_queue_create(c.byref(self.handle), backend, device, None))
        check(runtime().opgen_queue_specialize(self.handle, True))  # for a build on demand
        self.force(0)
        self.backend = runtime().opgen_queue_backend(self.handle)
        self.name = runtime().opgen_queue_device_name(self.handle).decode()

    def __del__(self):
        runtime().opgen_queue_destroy(self.handle)
        self.handle = None  # in a cycle, its arrays may be collected after it

    def force(self, variant):
        runtime().opgen_queue_force(
            self.handle, variant if self.is_specialized else variant | GENERAL
        )

    def alloc(self, size):
        address = c.c_void_p()
        check(runtime().opgen_alloc(self.handle, c.byref(address), c.c_size_t(size)))
        return address.value

    def free(self, address):
        if self.handle:
            check(runtime().opgen_free(self.handle, c.c_void_p(address)))

    def copy(self, to, source, size):
        check(
            runtime().opgen_copy(self.handle, c.c_void_p(to), c.c_void_p(source), c.c_size_t(size))
        )

    def tensor(self, address, name, shape, strides=None):
        return Tensor(
            data=address,
            device_type=2 if self.backend == CUDA else 1,
            ndim=len(shape),
            code=types.TABLE[name][1],
            bits=8 * types.DTYPE[name].itemsize,
            lanes=1,
            shape=int64s(shape),
            strides=None if strides is None else int64s(strides),
        )


def pack(value):
    if value is None:
        return Arg(5)
    if hasattr(value, "tensor"):
        value = value.tensor()
    if isinstance(value, Arg):
        return value
    if isinstance(value, Tensor):
        return Arg(1, Value(tensor=c.pointer(value)))
    if isinstance(value, c.c_void_p):
        return Arg(5, Value(pointer=value))
    if isinstance(value, complex):
        parts = (c.c_double * 2)(value.real, value.imag)
        return Arg(6, Value(pointer=c.cast(parts, c.c_void_p)))
    if isinstance(value, float):
        return Arg(2, Value(real=value))
    return Arg(3, Value(integer=value)) if value < 2**63 else Arg(4, Value(natural=value))


def c_scalar(name, value):
    if name == "struct":
        return value
    if name in types.COMPLEX:
        part = c.c_float if name == "c64" else c.c_double
        pair = type("Pair", (c.Structure,), {"_fields_": [("real", part), ("imag", part)]})
        return pair(value.real, value.imag)
    return np.ctypeslib.as_ctypes_type(types.DTYPE["f32" if name in types.NARROW else name])(value)


class Operator:
    def __init__(self, library, address):
        api, self.library, self.handle = runtime(), library, c.c_void_p(address)
        self.name = api.opgen_op_name(self.handle).decode()
        self.doc = api.opgen_op_doc(self.handle).decode()
        self.kind = KINDS[api.opgen_op_kind(self.handle)]
        arguments = range(api.opgen_op_arg_count(self.handle))
        self.names = [api.opgen_op_arg_name(self.handle, a).decode() for a in arguments]
        self.roles = [ROLES[api.opgen_op_arg_role(self.handle, a)] for a in arguments]
        listed = [
            api.opgen_op_type(self.handle, k) for k in range(api.opgen_op_type_count(self.handle))
        ]
        self.extents = [EXTENTS[api.opgen_op_arg_extent(self.handle, a)] for a in arguments]
        self.types = {
            TYPES[t]: [TYPES[api.opgen_op_arg_type(self.handle, a, t)] for a in arguments]
            for t in listed
        }

    def __call__(self, queue, *arguments, options=None, **fields):
        """A call by table."""
        if "axes" in fields:
            axes = list(fields["axes"])
            fields |= {"axes": (c.c_int * (len(axes) + 1))(*axes), "naxes": len(axes)}
        if fields:
            fields["type"] = TYPES.index(fields.get("type"))
            options = Options(size=c.sizeof(Options), **fields)
        packed = [pack(argument) for argument in arguments]
        check(
            runtime().opgen_call(
                queue.handle,
                self.handle,
                (Arg * len(packed))(*packed),
                len(packed) // max(fields.get("batch", 1), 1),
                options and c.byref(options),
            )
        )

    def typed(self, queue, t, *arguments, rows=None, n=None, suffix=None):
        """A call of ops_NAME_TYPE. An array may be given as its address."""
        values = []
        for role, name, argument in zip(self.roles, self.types[t], arguments, strict=True):
            if role == "scalar":
                values.append(c_scalar(name, argument))
                continue
            values.append(c.c_void_p(getattr(argument, "address", argument)))
            if role in ("lookup", "target"):
                values.append(c.c_int64(argument.size))
        count = [c.c_int64(size) for size in (rows, n) if size is not None]
        function = getattr(self.library.shared, f"{self.library.prefix}_{self.name}_{suffix or t}")
        check(function(queue.handle, *values, *count))


class Library:
    def __init__(self, prefix, folder=BUILD, file=None):
        api = runtime()
        self.prefix, self.shared = prefix, c.CDLL(str(file or folder / f"lib{prefix}.so"))
        table = getattr(self.shared, f"{prefix}_library")
        table.restype = c.c_void_p
        self.handle = c.c_void_p(table())
        count = api.opgen_library_op_count(self.handle)
        self.operators = [
            Operator(self, api.opgen_library_op(self.handle, k)) for k in range(count)
        ]

    def __getitem__(self, name):
        address = runtime().opgen_find(self.handle, name.encode())
        if address is None:
            raise KeyError(name)
        return Operator(self, address)


ops = Library("ops")  # the shipped list
probe = Library("probe")  # tests/lists/probe.def
order = Library("order")  # tests/lists/order.def
model = Library("model")  # examples/model.def
