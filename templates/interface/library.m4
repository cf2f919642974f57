const opgen_library *PREFIX()_library(void) {
    static const opgen_op *const by_name[] = {
EACH(SORTED_NAMES, `        &opgen_listed_`'NAME,
')m4_dnl
        NULL,
    };
    static const opgen_library library = {
        .abi = OPGEN_ABI,
        .prefix = "PREFIX",
        .op_count = sizeof by_name / sizeof *by_name - 1,
        .ops = by_name,
IF(HAS_PROGRAM, `        .program = &opgen_program_`'PREFIX,
')m4_dnl
    };
    return &library;
}
IF(HAS_PROGRAM, `
__attribute__((constructor)) static void opgen_find_exported(void) {
    opgen_open_program(PREFIX()_library(), NULL);
}
')m4_dnl
