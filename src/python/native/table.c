#include "table.h"

#include "call.h"

#include <opgen/tables.h>

typedef PyObject *(*Reader)(const void *source, int index);

static PyObject *tuple_of(Reader read, const void *source, int count) {
    PyObject *tuple = PyTuple_New(count);
    for (int at = 0; tuple && at < count; at++) {
        PyObject *item = read(source, at);
        if (!item || PyTuple_SetItem(tuple, at, item) != 0)
            Py_CLEAR(tuple);
    }
    return tuple;
}

static PyObject *read_type(const void *table, int type) {
    const struct opgen_type_info *info = (const struct opgen_type_info *)table + type;
    return Py_BuildValue("ss", info->name ? info->name : "void",
                         info->name ? info->common_name : "");
}

PyObject *read_types(PyObject *module, PyObject *nothing) {
    (void)module, (void)nothing;
    return tuple_of(read_type, opgen_types, OPGEN_COUNT_OF(opgen_types));
}

static PyObject *read_default(const opgen_op *op, int arg) {
    const opgen_arg *argument = op->defaults ? &op->defaults[arg] : NULL;
    if (!argument || !argument->kind)
        return Py_NewRef(Py_None);
    return argument->kind == OPGEN_ARG_INT ? PyLong_FromLongLong(argument->value.integer)
                                           : PyFloat_FromDouble(argument->value.real);
}

// A constant, or the name of the scalar that has it.
static PyObject *read_size(const opgen_op *op, opgen_size size) {
    return size < 0 ? PyUnicode_FromString(op->args[~size].name) : PyLong_FromLongLong(size);
}

typedef struct {
    const opgen_op *op;
    int arg;
} Argument;

static PyObject *read_inner_extent(const void *source, int axis) {
    const Argument *own = source;
    return read_size(own->op, own->op->inner[own->arg].extent[axis]);
}

static PyObject *read_argument(const void *source, int arg) {
    const opgen_op *op = source;
    const struct opgen_role_info *role = &opgen_roles[op->args[arg].role];
    int like = opgen_op_arg_like(op, arg);
    bool is_folded = op->folded >> arg & 1;
    opgen_extent extent = !is_folded ? op->extents[arg]
                          : like < 0 ? OPGEN_EXTENT_SINGLE
                                     : op->extents[like];
    return Py_BuildValue(
        "ssNiNzNNNN", op->args[arg].name, role->name, PyBool_FromLong(role->is_written), extent,
        read_default(op, arg), like < 0 ? NULL : op->args[like].name, PyBool_FromLong(is_folded),
        PyBool_FromLong(op->gradients >> arg & 1), PyBool_FromLong(op->unchanged >> arg & 1),
        tuple_of(read_inner_extent, &(Argument){op, arg}, op->small ? op->inner[arg].rank : 0));
}

static PyObject *read_number(const void *row, int column) {
    return PyLong_FromLong(((const opgen_type *)row)[column]);
}

static PyObject *read_instance(const void *source, int instance) {
    const opgen_op *op = source;
    return tuple_of(read_number, opgen_type_row(op, instance), 1 + op->arg_count);
}

typedef struct {
    const opgen_op *op;
    const opgen_type *types;
} Row;

static PyObject *read_struct_name(const void *source, int column) {
    const Row *row = source;
    const opgen_struct *layout = opgen_struct_at(row->op, row->types + column);
    return layout ? PyUnicode_FromFormat("%s (%zu bytes)", layout->name, layout->size)
                  : Py_NewRef(Py_None);
}

static PyObject *read_struct_names(const void *source, int instance) {
    const opgen_op *op = source;
    return tuple_of(read_struct_name, &(Row){op, opgen_type_row(op, instance)}, 1 + op->arg_count);
}

static bool counts_everything(const opgen_op *op) {
    if (op->is_ragged)
        return true;
    if (opgen_kinds[op->kind].traits & OPGEN_FOLDS_AXES)
        return op->uses_row_index;
    return op->uses_count || op->uses_position;
}

static PyObject *read_operator(const void *library, int index) {
    const opgen_op *op = opgen_library_op(library, index);
    const struct opgen_kind_info *kind = &opgen_kinds[op->kind];
    const opgen_type *named = op->named_types;
    return Py_BuildValue(
        "NsssNNNNNiNzNNNN", PyLong_FromVoidPtr((void *)op), op->name, op->doc, kind->name,
        PyBool_FromLong(kind->traits & OPGEN_FOLDS_AXES),
        PyBool_FromLong(kind->traits & OPGEN_MAPS_ROWS),
        PyBool_FromLong(kind->traits & OPGEN_IS_OPAQUE), PyBool_FromLong(counts_everything(op)),
        PyBool_FromLong(op->widens), opgen_op_offsets(op),
        op->has_first ? read_size(op, op->first) : Py_NewRef(Py_None), op->backward,
        tuple_of(read_argument, op, op->arg_count), tuple_of(read_instance, op, op->type_count),
        tuple_of(read_struct_names, op, op->type_count),
        tuple_of(read_number, named, named ? op->type_count : 0));
}

PyObject *read_library(PyObject *module, PyObject *address) {
    (void)module;
    const opgen_library *library = PyLong_AsVoidPtr(address);
    if (PyErr_Occurred() || !check(opgen_check_abi(library->abi, library->prefix)))
        return NULL;
    return tuple_of(read_operator, library, library->op_count);
}

static PyObject *read_source(const void *rule, int axis) {
    return PyLong_FromLong(((const opgen_shape_rule *)rule)->source[axis]);
}

static PyObject *read_rules(const void *rules, int extent) {
    const opgen_shape_rule *both = ((const opgen_shape_rules *)rules)->of[extent];
    return Py_BuildValue("NN", tuple_of(read_source, both, both[0].rank),
                         tuple_of(read_source, both + 1, both[1].rank));
}

PyObject *shape_rules(PyObject *module, PyObject *arguments) {
    (void)module;
    PyObject *address, *axes;
    int rank;
    const char *shape;
    if (!PyArg_ParseTuple(arguments, "OisO", &address, &rank, &shape, &axes))
        return NULL;
    const opgen_op *op = PyLong_AsVoidPtr(address);
    Call call = {.bound.op = op};
    opgen_shape_rules rules;
    if (!op || (axes != Py_None && !read_axes(&call, axes)) ||
        !check(op->shape_rules(op, rank, shape, &call.options, &rules)))
        return NULL;
    return Py_BuildValue("IN", rules.folded,
                         tuple_of(read_rules, &rules, OPGEN_COUNT_OF(rules.of)));
}
