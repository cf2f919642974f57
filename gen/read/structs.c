#include "structs.h"

#include "base/diagnostic.h"
#include "model/headers.h"
#include "model/names.h"
#include "text/code.h"

static bool check_name(const Token *name) {
    if (find_type(name->text) || is_set_name(name->text))
        return error_at(name->place, "'%s' is a type or a set of types already", name->text);
    if (is_one_of(name->text, "i n a b acc"))
        return error_at(name->place, "'%s' cannot name a TYPE: an entry's code has it already",
                        name->text);
    return check_variable_name(name, "a TYPE");
}

static bool read_headers(Span clause, Syntax *syntax) {
    Spans names = split_list(inside((Span){clause.begin + 1, clause.end}));
    FOR_EACH (name, names) {
        Header header = {.place = name->begin->place, .is_global = true};
        if (!parse_file_name(*name, "from", &header.path))
            return false;
        PUSH(syntax->headers, header);
    }
    return true;
}

void parse_struct(const Token *keyword, Span contents, Syntax *syntax) {
    Spans fields = split_arguments(contents);
    bool has_files =
        fields.count == 3 && is_call(fields.items[2]) && is(fields.items[2].begin, "from");
    if (fields.count != 2 + has_files || length_of(fields.items[0]) != 1 ||
        length_of(fields.items[1]) == 0) {
        error_at(keyword->place, "expected TYPE(name, lib::Struct, from(\"file.h\"))");
        return;
    }
    const char *name = contents.begin->text;
    if (!check_name(contents.begin) || (has_files && !read_headers(fields.items[2], syntax)))
        return;
    const Type *type = declare_struct(name, format("%s_%s", syntax->prefix, name));
    PUSH(syntax->structs, ((Struct){type, fields.items[1], keyword->place}));
}
