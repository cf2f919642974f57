"""A real function for each operator, so that Python binds its arguments and help() shows them."""

import keyword
from collections.abc import Callable
from itertools import dropwhile
from typing import Any

from ._dispatch import dispatch, has_compiler, is_compiling
from ._native import Declined, run, run_into_new
from ._operator import Operator
from ._table import Argument, Entry, Extent

Function = Callable[..., Any]


def python_name(name: str) -> str:
    return f"{name}_" if keyword.iskeyword(name) else name


def _keywords(entry: Entry) -> dict[str, Any]:
    """The options that apply to this operator, with their defaults."""
    has_no_input = not entry.is_opaque and all(a.extent != Extent.ELEMENT for a in entry.given)
    applies = {
        "out": bool(entry.outs),
        "axis": entry.folds_axes and entry.offsets < 0,
        "keepdims": any(out.extent == Extent.ROW and not out.is_folded for out in entry.outs),
        "dtype": entry.has_open_type,
        "shape": has_no_input,
        "like": has_no_input or all(a.extent == Extent.NONE for a in entry.given),
    }
    return {name: False if name == "keepdims" else None for name in applies if applies[name]}


def _name_for_order(entry: Entry, names: list[str]) -> str | None:
    """Unlike the other options it gives way to an argument, which had the name first."""
    if not entry.outs or entry.compacts or not any(argument.is_whole for argument in entry.given):
        return None
    name = "order"
    while name in names:
        name += "_"
    return name


def _parameters(entry: Entry, keywords: list[str]) -> list[str]:
    own = [argument.name for argument in entry.given]
    names: list[str] = []
    for name in own:
        taken = {*keywords, *keyword.kwlist, "__debug__", *names, *set(own) - {name}}
        while name in taken:
            name += "_"
        names.append(name)
    return names


def _type_of(argument: Argument, entry: Entry) -> str:
    names = dict.fromkeys(argument.type_names)
    return "T" if len(names) > 1 and argument.type_names == entry.type_names else " or ".join(names)


def _role_of(argument: Argument, entry: Entry) -> str:
    """As the list spells it. Where every output is a row's, it does not say so."""
    if argument.is_folded:
        return f"out folded{f' like {argument.like}' if argument.like else ''}"
    is_spelt = entry.maps_rows and argument.extent in (Extent.ROW, Extent.COLUMN)
    return f"{argument.role} {Extent(argument.extent).name.lower()}" if is_spelt else argument.role


def _brackets(argument: Argument) -> str:
    return "".join(f"[{size}]" for size in argument.inner)


def _docstring(entry: Entry) -> str:
    lines = [f"{entry.kind}, where T is {', '.join(dict.fromkeys(entry.type_names))}:"]
    lines += [
        f"    {a.name}: {_role_of(a, entry)} {_type_of(a, entry)}{_brackets(a)}"
        for a in entry.arguments
    ]
    return "\n\n".join(filter(None, [entry.doc, "\n".join(lines)]))


class _Required:
    """The default of a parameter that has none, and follows one that has."""

    def __repr__(self) -> str:
        return "<required>"


def _need(value: Any, operator: str, name: str) -> Any:
    if isinstance(value, _Required):
        raise TypeError(f"{operator}() missing 1 required argument: '{name}'")
    return value


def _defaults(entry: Entry) -> tuple[Any, ...]:
    """Of the last parameters, from the first that has one."""
    own = dropwhile(lambda value: value is None, (argument.default for argument in entry.given))
    return tuple(_Required() if value is None else value for value in own)


def _values(entry: Entry, names: list[str]) -> list[str]:
    defaults = dict(zip(reversed(names), reversed(_defaults(entry)), strict=False))
    return [
        f"opgen_need({name}, {entry.name!r}, {name!r})"
        if isinstance(defaults.get(name), _Required)
        else name
        for name in names
    ]


def _body(operator: Operator, names: list[str], keywords: list[str], order: str | None) -> str:
    """A call with no option but `out` goes straight to C, which saves it a tenth."""
    given = "(" + "".join(f"{name}, " for name in _values(operator.entry, names)) + ")"
    passed = "".join(", out" if name == "out" else f", {name}={name}" for name in keywords)
    general = f"opgen_call({given}{passed}{f', order={order}' if order else ''})"
    if not operator.outs or operator.entry.compacts or "shape" in keywords:
        return general
    call = f"{operator.address}, {given}"
    new = (
        f"(opgen_dispatch(opgen_new, {call}, None) if opgen_type("
        f"opgen_new := opgen_run_into_new({call}, None, None, False)) is opgen_declined "
        "else opgen_new)"
    )
    if operator.widens_integers:
        new = general
    elif "keepdims" in keywords:
        new = f"({general} if keepdims else {new})"
    into = (
        f"(opgen_new := opgen_run({call}, (out,), None)) "
        f"and opgen_dispatch(opgen_new, {call}, (out,)) or out"
    )
    direct = f"{new} if out is None else ({into if operator.has_one_out else general})"
    detours = [f"{name} is not None" for name in keywords if name in ("axis", "dtype")]
    detours += [f"{order} != 'C'"] * bool(order)
    detours += ["opgen_has_compiler() and opgen_is_compiling()"]
    return f"{general} if {' or '.join(detours)} else {direct}"


def make_function(entry: Entry, module: str) -> Function:
    """The names are identifiers, and none starts with opgen_: the generator has seen to that."""
    keywords, operator = _keywords(entry), Operator(entry)
    names = _parameters(entry, list(keywords))
    order = _name_for_order(entry, names)
    options = [f"{name}={keywords[name]}" for name in keywords] + [f"{order}='C'"] * bool(order)
    declared = names + ["*"] * bool(options) + options
    call = operator.call_with if order or set(keywords) - {"out"} else operator.call
    body = _body(operator, names, list(keywords), order)
    helpers = {
        "opgen_call": call,
        "opgen_run": run,
        "opgen_run_into_new": run_into_new,
        "opgen_dispatch": dispatch,
        "opgen_type": type,
        "opgen_declined": Declined,
        "opgen_need": _need,
        "opgen_has_compiler": has_compiler,
        "opgen_is_compiling": is_compiling,
    }
    # torch.compile imports the module of a function's globals, so those must be real.
    source = f"lambda {', '.join(helpers)}: lambda {', '.join(declared)}: {body}"
    function: Function = eval(compile(source, f"<{entry.name}>", "eval"), globals())(**helpers)
    function.__defaults__ = _defaults(entry) or None
    function.__module__ = module
    function.__name__ = function.__qualname__ = python_name(entry.name)
    function.__doc__ = _docstring(entry)
    vars(function)["opgen_address"] = entry.address
    return function
