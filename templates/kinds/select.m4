m4_dnl Kernels take it for a fold that never combines: an element's state is whether it is kept.
PART(`members', `    using opgen_state = bool;
FUNCTION(KEEP, `bool', `load', `FORMULA(`bool')')m4_dnl
FUNCTION(STORE, `void', `store', `AT()IF(IS_GIVEN, `CODE', `EACH(COPIES, `COPY', `; ')');')')
