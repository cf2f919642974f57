// How large a list may be. docs/numbers.md states the same figures.
#pragma once

enum {
    MEGABYTE = 1 << 20,

    MAX_TEXT_BYTES = 16 * MEGABYTE, // of a file, and of the whole list once it is preprocessed
    MAX_TOKENS = 1000000,
    MAX_OPERATORS = 12000,    // entries, and the operators that KERNELs add to them
    MAX_INSTANCES = 50000,    // an operator has one for each combination of its axes
    MAX_COMBINATIONS = 20000, // of one entry, before any is dropped
    MAX_AXES = 16,            // beside T
    MAX_EXPRESSION_TERMS = 1000,
    MAX_KERNELS = 100,     // each is tried with every functor
    MAX_ARGUMENTS = 32,    // OPGEN_MAX_ARGS in opgen.h
    MAX_FIELDS = 16,       // a state must fit in registers, and a tile of them in shared memory
    MAX_COLLECTIVES = 32,  // the body is compiled again for each that needs an earlier one
    MAX_BEST = 64,         // the K of row_best, whose results lie in registers
    MAX_NAME_LENGTH = 100, // an operator's name is part of its files' names
    MAX_BRACKET_DEPTH = 256,
    MAX_INCLUDE_DEPTH = 100,

    // For what is within each of those and still too much: for opgen, and for its preprocessor.
    MAX_MEMORY_BYTES = 768 * MEGABYTE,
    MAX_PREPROCESSOR_SECONDS = 5,
};
