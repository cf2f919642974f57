// How the examples report.
#pragma once

#include <cstdio>
#include <cstdlib>

inline void expect(bool holds, const char *what) {
    printf("%s: %s\n", what, holds ? "correct" : "WRONG");
    if (!holds)
        exit(1);
}

// With the status that test runners read as "skipped".
[[noreturn]] inline void skip(const char *cause) {
    printf("no GPU: %s\n", cause);
    exit(77);
}
