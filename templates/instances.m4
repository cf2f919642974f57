m4_dnl The part that the GPU and CPU files share. BACKEND is gpu or cpu.

using opgen_body::PREFIX::NAME()_op;

EACH(INSTANCES, `template opgen_status opgen::BACKEND::KIND<NAME()_op<TYPE>>(const opgen_plan *);
')
extern "C" const opgen_launcher opgen_`'BACKEND()_`'STEM[] = {
EACH(INSTANCES, `    opgen::BACKEND::KIND<NAME()_op<TYPE>>,
')m4_dnl
};
