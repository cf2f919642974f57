#include "spelling.h"

const char *qualified_type(const Type *type) {
    return type->class == OPGEN_CLASS_BOOLEAN ? type->name : format("opgen::%s", type->name);
}

const char *stored_type(const Type *type) {
    return type->is_axis ? "storage_t" : type->name;
}

const char *computed_type(const Type *type) {
    return computes_as(type)->name;
}

const char *c_element(const Type *type) {
    return type->class == OPGEN_CLASS_NARROW ? "void" : type->c_type;
}

const char *c_scalar(const Type *type) {
    return computes_as(type)->c_type;
}

const char *operand_member(const Type *type) {
    return opgen_is_real(type->class)          ? "real"
           : type->class == OPGEN_CLASS_SIGNED ? "integer"
                                               : "natural";
}
