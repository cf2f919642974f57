#include "flags.h"

#include "model/headers.h"
#include "text/scan.h"

#include <string.h>

bool is_plain_word(const char *definition) {
    const char *name = substring(definition, end_of_word(definition));
    bool may_be_for_a_library = strchr(name, '_') && !strpbrk(name, "abcdefghijklmnopqrstuvwxyz");
    return !may_be_for_a_library && name[0] != '_' && !equal(name, "NDEBUG");
}

Strings compiler_flags(const Library *library) {
    Strings flags = {0};
    if (list_folder(library))
        PUSH(flags, format("-I%s", list_folder(library)));
    FOR_EACH (folder, library->include_folders)
        PUSH(flags, format("-I%s", *folder));
    FOR_EACH (definition, library->definitions)
        if (!is_plain_word(*definition) || library->is_standalone)
            PUSH(flags, format("-D%s", *definition));
    return flags;
}
