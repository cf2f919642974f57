#include "kinds.h"

#define OPGEN_KIND(name, word, ...) extern const Kind word##_kind;
#include <opgen/kinds.def>

static const Kind *const kinds[] = {
#define OPGEN_KIND(name, word, ...) &word##_kind,
#include <opgen/kinds.def>
    NULL,
};

const Kind *find_kind(const char *keyword) {
    const Kind *const *kind = kinds;
    while (*kind && !equal(keyword, (*kind)->row->name))
        kind++;
    return *kind;
}

const char *kind_names(void) {
    Strings names = {0};
    for (const Kind *const *kind = kinds; *kind; kind++)
        PUSH(names, (*kind)->row->name);
    return join(names, " ");
}
