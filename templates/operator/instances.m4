m4_dnl The part that the GPU and CPU files share. BACKEND is gpu or cpu.

using opgen_body::PREFIX::NAME()_op;

IF(IS_LAZY, `EACH(INSTANCES, `#if OPGEN_INSTANCE == INSTANCE
extern "C" OPGEN_API const opgen_launcher opgen_lazy_launcher = opgen::BACKEND::KIND<NAME()_op<TYPE>>;
#endif
')', `EACH(INSTANCES, `template opgen_status opgen::BACKEND::KIND<NAME()_op<TYPE>>(const opgen_plan *);
')
extern "C" const opgen_launcher opgen_`'BACKEND()_`'STEM[] = {
EACH(INSTANCES, `    opgen::BACKEND::KIND<NAME()_op<TYPE>>,
')m4_dnl
};
')m4_dnl
