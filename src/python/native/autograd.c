#include "autograd.h"

// The fields of a Shortcut, and of what its `plan` returns.
// clang-format off
enum { ADDRESS, OPTIONS, SHAPE, KEEPDIMS, APPLY, OBSTACLES, PLAIN_TYPES, ARRAYS, CONSTANTS,
       REASONS_TO_PREPARE, PREPARE, SAVED, SCALARS, PLAN, ORDER, TAKES_NONE, BACKWARD };
// clang-format on
enum { PLAN_ADDRESS, PLAN_OPTIONS, PLAN_MADE, PLAN_RETURNED };

static PyObject *requires_grad, *to_save, *saved_tensors, *known, *needs_input_grad,
    *materialize_grads; // names of attributes

static PyObject *item(PyObject *tuple, Py_ssize_t at) {
    return PyTuple_GetItem(tuple, at);
}

static PyObject *value_at(PyObject *values, PyObject *places, Py_ssize_t at) {
    return item(values, PyLong_AsSsize_t(item(places, at)));
}

// It takes over the reference to `tuple`, which is NULL after an error.
static PyObject *extended(PyObject *tuple, PyObject *one_or_tuple) {
    PyObject *more =
        PyTuple_CheckExact(one_or_tuple) ? Py_NewRef(one_or_tuple) : PyTuple_Pack(1, one_or_tuple);
    PyObject *both = tuple && more ? PySequence_Concat(tuple, more) : NULL;
    Py_XDECREF(more), Py_XDECREF(tuple);
    return both;
}

// It takes over `values` likewise.
static PyObject *chosen(PyObject *values, PyObject *places) {
    PyObject *tuple = values ? PyTuple_New(Py_SIZE(places)) : NULL;
    for (Py_ssize_t at = 0; tuple && at < Py_SIZE(places); at++) {
        PyObject *value = value_at(values, places, at);
        if (!value || PyTuple_SetItem(tuple, at, Py_NewRef(value)) != 0)
            Py_CLEAR(tuple);
    }
    Py_XDECREF(values);
    return tuple;
}

// It takes over `value` likewise.
static bool set(PyObject *object, PyObject *name, PyObject *value) {
    bool is_set = value && PyObject_SetAttr(object, name, value) == 0;
    Py_XDECREF(value);
    return is_set;
}

// ---- Before autograd ----------------------------------------------------------------------------

static bool suits(PyObject *shortcut, PyObject *given) {
    PyObject *arrays = item(shortcut, ARRAYS), *constants = item(shortcut, CONSTANTS);
    for (Py_ssize_t at = 0; at < Py_SIZE(arrays); at++) {
        PyTypeObject *type = Py_TYPE(value_at(given, arrays, at));
        if (PySequence_Contains(item(shortcut, PLAIN_TYPES), (PyObject *)type) != 1)
            return false;
    }
    for (Py_ssize_t at = 0; at < Py_SIZE(constants); at++)
        if (holds(requires_grad, value_at(given, constants, at)))
            return false;
    return !any_holds(item(shortcut, OBSTACLES), NULL);
}

static PyObject *apply(PyObject *shortcut, PyObject *given) {
    int must_prepare = any_holds(item(shortcut, REASONS_TO_PREPARE), NULL);
    if (must_prepare < 0)
        return NULL;
    PyObject *ready = must_prepare
                          ? PyObject_CallFunctionObjArgs(item(shortcut, PREPARE), given, NULL)
                          : Py_NewRef(given);
    PyObject *arguments = ready ? extended(PyTuple_Pack(1, shortcut), ready) : NULL;
    PyObject *result = arguments ? PyObject_CallObject(item(shortcut, APPLY), arguments) : NULL;
    Py_XDECREF(arguments), Py_XDECREF(ready);
    return result;
}

PyObject *differentiate(const NewCall *wanted) {
    static PyObject *find;
    bool has_like = wanted->options != Py_None && item(wanted->options, 3) != Py_None;
    if (has_like || !find_function(&find, "opgen._torch.eager", "shortcut_for"))
        return NULL;
    PyObject *shortcut = PyObject_CallFunctionObjArgs(find, wanted->address, wanted->options,
                                                      wanted->shape, wanted->keepdims, NULL);
    bool is_open = shortcut && shortcut != Py_None && suits(shortcut, wanted->given);
    PyObject *result = is_open ? apply(shortcut, wanted->given) : NULL;
    Py_XDECREF(shortcut);
    return result;
}

// ---- The forward pass ---------------------------------------------------------------------------

// One for each value that was given, with None for a scalar.
static PyObject *shapes_of(const Arguments *bound, Py_ssize_t count) {
    PyObject *shapes = PyTuple_New(count);
    for (int arg = 0, at = 0; shapes && at < count; arg++) {
        if (bound->op->args[arg].role == OPGEN_OUT)
            continue;
        const Slot *slot = &bound->slots[arg];
        PyObject *shape = slot->array ? tuple_of_shape(slot->tensor.ndim, slot->tensor.shape)
                                      : Py_NewRef(Py_None);
        if (!shape || PyTuple_SetItem(shapes, at++, shape) != 0)
            Py_CLEAR(shapes);
    }
    return shapes;
}

static bool save(PyObject *context, PyObject *shortcut, PyObject *given, PyObject *results,
                 const Arguments *bound) {
    PyObject *saved = chosen(extended(Py_NewRef(given), results), item(shortcut, SAVED));
    return set(context, to_save, saved) &&
           (item(shortcut, TAKES_NONE) != Py_True ||
            set(context, materialize_grads, Py_NewRef(Py_False))) &&
           set(context, known,
               Py_BuildValue("ONN", shortcut, shapes_of(bound, Py_SIZE(given)),
                             chosen(Py_NewRef(given), item(shortcut, SCALARS))));
}

// Its arguments are the context, the Shortcut and the call's values.
static PyObject *forward(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *shortcut = item(arguments, 1);
    PyObject *given = PyTuple_GetSlice(arguments, 2, Py_SIZE(arguments));
    if (!given)
        return NULL;
    const NewCall wanted = {item(shortcut, ADDRESS), given, item(shortcut, OPTIONS),
                            item(shortcut, SHAPE), item(shortcut, KEEPDIMS)};
    Call call;
    PyObject *results = launch_into_new(&call, &wanted);
    if (results && !save(item(arguments, 0), shortcut, given, results, &call.bound))
        Py_CLEAR(results);
    end_call(&call, NULL);
    Py_DECREF(given);
    return results;
}

// ---- The backward pass --------------------------------------------------------------------------

// Returns what the backward has made, or NULL. A plan with no address needs no call.
static PyObject *call_backward(PyObject *shortcut, PyObject *plan, PyObject *kept,
                               PyObject *gradients) {
    if (item(plan, PLAN_ADDRESS) == Py_None)
        return PyTuple_New(0);
    PyObject *all = extended(extended(Py_NewRef(kept), gradients), item(plan, PLAN_MADE));
    PyObject *given = chosen(all, item(shortcut, ORDER));
    if (!given)
        return NULL;
    const NewCall wanted = {item(plan, PLAN_ADDRESS), given, item(plan, PLAN_OPTIONS), Py_None,
                            Py_False};
    Call call;
    PyObject *results = end_call(&call, launch_into_new(&call, &wanted));
    Py_DECREF(given);
    return results;
}

// Returns a gradient or None for each argument of `apply`, or else a Declined.
static PyObject *run_plan(PyObject *shortcut, PyObject *plan, PyObject *kept, PyObject *gradients) {
    PyObject *results = call_backward(shortcut, plan, kept, gradients);
    if (!results)
        return reason_to_decline();
    PyObject *all = extended(extended(PyTuple_Pack(1, Py_None), gradients), results);
    Py_DECREF(results);
    return chosen(all, item(plan, PLAN_RETURNED));
}

// What is not one plain call goes to Python.
static PyObject *gradients_of(PyObject *notes, PyObject *needs, PyObject *kept,
                              PyObject *gradients) {
    PyObject *shortcut = item(notes, 0), *shapes = item(notes, 1);
    PyObject *plan = PyObject_CallFunctionObjArgs(item(shortcut, PLAN), shapes, needs, NULL);
    PyObject *outcome =
        plan && plan != Py_None ? run_plan(shortcut, plan, kept, gradients) : Py_XNewRef(plan);
    Py_XDECREF(plan);
    if (!outcome || PyTuple_CheckExact(outcome))
        return outcome;
    return PyObject_CallFunction(item(shortcut, BACKWARD), "NOOOO", outcome, shapes, needs, kept,
                                 gradients);
}

static PyObject *backward(PyObject *context, PyObject *gradients) {
    PyObject *notes = PyObject_GetAttr(context, known);
    PyObject *needs = notes ? PyObject_GetAttr(context, needs_input_grad) : NULL;
    PyObject *kept =
        needs ? extended(PyObject_GetAttr(context, saved_tensors), item(notes, 2)) : NULL;
    PyObject *found = kept ? gradients_of(notes, needs, kept, gradients) : NULL;
    Py_XDECREF(kept), Py_XDECREF(needs), Py_XDECREF(notes);
    return found;
}

bool add_autograd_function(PyObject *module) {
    static PyMethodDef functions[] = {{"forward", forward, METH_VARARGS, NULL}, {0}};
    static PyMethodDef method = {"backward", backward, METH_VARARGS, NULL};
    static PyObject *bound; // to whichever object it is found through
    return (requires_grad = PyUnicode_InternFromString("requires_grad")) &&
           (to_save = PyUnicode_InternFromString("to_save")) &&
           (saved_tensors = PyUnicode_InternFromString("saved_tensors")) &&
           (known = PyUnicode_InternFromString("known")) &&
           (needs_input_grad = PyUnicode_InternFromString("needs_input_grad")) &&
           (materialize_grads = PyUnicode_InternFromString("materialize_grads")) &&
           PyModule_AddFunctions(module, functions) == 0 &&
           (bound = PyDescr_NewMethod(&PyBaseObject_Type, &method)) &&
           PyModule_AddObjectRef(module, "backward", bound) == 0;
}
