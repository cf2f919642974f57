// The list is a real X-macro list: this prints its names with no help from the generator.
#include <stdio.h>
#include <string.h>

static const char *const names[] = {
#define MAP(name, ...) #name,
#define REDUCE MAP
#define SCAN MAP
#define SCATTER MAP
#define ROW MAP
#define SORT MAP
#define KERNEL(...)
#define INCLUDE(file)
#include "../../ops.def"
};

int main(void) {
    for (size_t at = 0; at < sizeof names / sizeof *names; at++)
        if (at == 0 || strcmp(names[at], names[at - 1]) != 0)
            puts(names[at]);
    return 0;
}
