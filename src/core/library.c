// Reading a generated library's dispatch table, and calling through it.
#include <opgen/tables.h>

#include <stdlib.h>
#include <string.h>

static int compare_name(const void *name, const void *op) {
    return strcmp(name, (*(const opgen_op *const *)op)->name);
}

opgen_status opgen_check_abi(int abi, const char *name) {
    return abi == OPGEN_ABI ? OPGEN_OK
                            : opgen_fail(OPGEN_ERROR_UNSUPPORTED,
                                         "%s: the library is from another version of opgen than "
                                         "this libopgen; rebuild it",
                                         name);
}

static bool is_usable(const opgen_library *library) {
    return library && opgen_check_abi(library->abi, library->prefix) == OPGEN_OK;
}

const opgen_op *opgen_find(const opgen_library *library, const char *name) {
    if (!is_usable(library) || !name)
        return NULL;
    const opgen_op *const *found =
        bsearch(name, library->ops, library->op_count, sizeof(const opgen_op *), compare_name);
    return found ? *found : NULL;
}

const char *opgen_library_prefix(const opgen_library *library) {
    return library ? library->prefix : NULL;
}

int opgen_library_op_count(const opgen_library *library) {
    return is_usable(library) ? library->op_count : 0;
}

const opgen_op *opgen_library_op(const opgen_library *library, int index) {
    return index >= 0 && index < opgen_library_op_count(library) ? library->ops[index] : NULL;
}

const char *opgen_op_name(const opgen_op *op) {
    return op ? op->name : NULL;
}

const char *opgen_op_doc(const opgen_op *op) {
    return op ? op->doc : NULL;
}

opgen_kind opgen_op_kind(const opgen_op *op) {
    return op ? op->kind : OPGEN_NO_KIND;
}

int opgen_op_arg_count(const opgen_op *op) {
    return op ? op->arg_count : 0;
}

static bool has_arg(const opgen_op *op, int arg) {
    return arg >= 0 && arg < opgen_op_arg_count(op);
}

const char *opgen_op_arg_name(const opgen_op *op, int arg) {
    return has_arg(op, arg) ? op->args[arg].name : NULL;
}

opgen_role opgen_op_arg_role(const opgen_op *op, int arg) {
    return has_arg(op, arg) ? op->args[arg].role : OPGEN_NO_ROLE;
}

opgen_extent opgen_op_arg_extent(const opgen_op *op, int arg) {
    return !has_arg(op, arg)       ? OPGEN_EXTENT_NONE
           : op->folded >> arg & 1 ? OPGEN_EXTENT_FOLDED
                                   : op->extents[arg];
}

int opgen_op_arg_like(const opgen_op *op, int arg) {
    return has_arg(op, arg) && (op->foldable & (op->folded | op->gradients)) >> arg & 1
               ? op->like[arg]
               : -1;
}

int opgen_op_offsets(const opgen_op *op) {
    return op && op->is_ragged ? op->offsets : -1;
}

// Instances are in the order of T.
static bool starts_a_type(const opgen_op *op, int instance) {
    return instance == 0 || opgen_type_row(op, instance)[0] != opgen_type_row(op, instance - 1)[0];
}

int opgen_op_type_count(const opgen_op *op) {
    int count = 0;
    for (int instance = 0; instance < opgen_op_instance_count(op); instance++)
        count += starts_a_type(op, instance);
    return count;
}

opgen_type opgen_op_type(const opgen_op *op, int index) {
    for (int instance = 0, found = 0; instance < opgen_op_instance_count(op); instance++)
        if (starts_a_type(op, instance) && found++ == index)
            return opgen_type_row(op, instance)[0];
    return OPGEN_NO_TYPE;
}

int opgen_op_instance_count(const opgen_op *op) {
    return op ? op->type_count : 0;
}

opgen_type opgen_op_instance_type(const opgen_op *op, int instance, int arg) {
    bool exists = has_arg(op, arg) && instance >= 0 && instance < op->type_count;
    return exists ? opgen_type_row(op, instance)[1 + arg] : OPGEN_NO_TYPE;
}

size_t opgen_op_instance_size(const opgen_op *op, int instance, int arg) {
    return opgen_op_instance_type(op, instance, arg)
               ? (size_t)opgen_size_at(op, opgen_type_row(op, instance) + 1 + arg)
               : 0;
}

opgen_type opgen_op_arg_type(const opgen_op *op, int arg, opgen_type t) {
    for (int index = 0; has_arg(op, arg) && index < op->type_count; index++)
        if (opgen_type_row(op, index)[0] == t)
            return opgen_type_row(op, index)[1 + arg];
    return OPGEN_NO_TYPE;
}

opgen_status opgen_call(opgen_queue *queue, const opgen_op *op, const opgen_arg *args,
                        int arg_count, const opgen_options *options) {
    if (!op)
        return opgen_fail(OPGEN_ERROR_VALUE,
                          "opgen_call: 'op' is NULL, as from opgen_find with an unknown name, "
                          "or with a stale library that needs a rebuild");
    return op->call(queue, op, args, arg_count, options);
}
