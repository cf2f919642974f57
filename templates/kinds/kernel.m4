m4_dnl A parameter of the template, from the operands of a call.
m4_define(`GIVEN', `CASE(ROLE,
    `stream', `opgen_given.stream()',
    `functor', `opgen_functor{EACH(MEMBERS, `opgen_given.scalar<STORED>(OPERAND)', `, ')}',
    `scalar', `opgen_given.stored<STORED>(OPERAND)',
    `opaque', `opgen_given.opaque<SPELT_TYPE>(OPERAND)',
    `pointer', `opgen_given.pointer<STORED>(OPERAND)',
    `opgen_given.pointer<const STORED>(OPERAND)')')

m4_dnl FIND(parameter, id, [result]): a function that gives the address of the template-id. It never makes its
m4_dnl call, which nvcc refuses if the entry and the template disagree on __global__.
m4_define(`FIND', `AT_ENTRY
    template <class FIND_PARAMETER> static auto opgen_find($1)$3 { return opgen::gpu::checked(&$2, [](auto &&...opgen_values) { $2`'IF_ANY(LAUNCH_SIZES, `<<<1, 1>>>')(static_cast<decltype(opgen_values)>(opgen_values)...); }); }
')
m4_define(`FIND_PARAMETER', `IF(TAKES_FUNCTOR, `IF(IS_SPELT_OUT, `F', `opgen_f')', `opgen_later')')
m4_define(`AFTER_T', `EACH(AXES, `AXIS', `, ')IF(TAKES_FUNCTOR, `IF_ANY(AXES, `, ')opgen_f')')
m4_define(`WITH_T', `CALLED<opgen::later_t<T, FIND_PARAMETER>IF(TAKES_FUNCTOR, `, AFTER_T', `IF_ANY(AXES, `, AFTER_T')')>')

PART(`gpu_launcher', `opgen::gpu::kernel<NAME()_op<TYPE>>')

PART(`includes', `#include <opgen/host/kernel.cuh>

#include "PREFIX`'IF(TAKES_FUNCTOR, `_`'FUNCTOR', `-scope').hpp"

TEMPLATE(`scope/shield')EACH(CUDA_HEADERS, `#include <HEADER>
')TEMPLATE(`scope/unshield')')

PART(`code', `
namespace opgen_body::PREFIX {

template <AXIS_PARAMETERS, class = void> struct NAME()_op;
EACH(ENTRIES, `LISTED()
FOR_ENTRY(`NAME()_op')
    using T = opgen::gpu::cuda_t<storage_t>;
AXIS_TYPES(`opgen::gpu::cuda_t')m4_dnl
IF(TAKES_FUNCTOR, `    using opgen_functor = FUNCTOR()_functor<T>;
')
IF(IS_SPELT_OUT, `FIND(`int', `CALLED')', `    // The template takes T first, or does without it.
FIND(`int', `WITH_T', ` -> decltype(&WITH_T)')IF(TAKES_FUNCTOR, `FIND(`long', `CALLED<AFTER_T>')', `IF_ANY(AXES, `FIND(`long', `CALLED<AFTER_T>')')')')m4_dnl
RESUME

    static opgen_status opgen_start(const opgen::gpu::given &opgen_given) {
EACH(KERNEL_PARAMETERS, `CASE(ROLE, `opaque', `AT_ENTRY
        if (const opgen_status opgen_refusal = opgen_given.check_opaque<SPELT_TYPE>(OPERAND))
RESUME
            return opgen_refusal;
')')m4_dnl
EACH(KERNEL_PARAMETERS, `        const auto ARGUMENT = GIVEN;
')m4_dnl
IF_ANY(LAUNCH_SIZES, `        const opgen::gpu::configuration opgen_how = {
EACH(LAUNCH_SIZES, `AT()opgen::gpu::extent(CODE)', `,
')};
', `        const opgen::gpu::host_function opgen_how = {};
')m4_dnl
AT_ENTRY
        const auto opgen_function = opgen_find<IF(TAKES_FUNCTOR, `opgen_functor', `void')>(0); opgen::gpu::note_conversions(opgen::gpu::truncates(opgen_function`'EACH(KERNEL_PARAMETERS, `, ARGUMENT')));
AT_ENTRY
        return opgen::gpu::start(opgen_given.plan, opgen_how, opgen_function`'EACH(KERNEL_PARAMETERS, `, ARGUMENT'));
RESUME
    }
};
')
} // namespace opgen_body::PREFIX
m4_define(`BACKEND', `gpu')TEMPLATE(`operator/instances')')

PART(`cpp_calls', `IF(TAKES_FUNCTOR, `EACH(INSTANCES, `
template <class opgen_type`'IF_ANY(AXES, `EACH(AXES, `IF(HAS_VALUES, , `, class opgen_`'AXIS')'), opgen::if_one_of<opgen_type, T_TYPE> * = nullptr`'EACH(FURTHER_TYPES, `, opgen::if_one_of<opgen_`'AXIS, TYPE> * = nullptr')', `, opgen::if_one_of<opgen_type, TYPE> * = nullptr')>
opgen_status KERNEL_CPP_NAME`'(opgen_queue *QUEUE, EACH(BEFORE_FUNCTOR, `PARAMETER, ')::opgen_body::PREFIX::FUNCTOR()_functor<opgen_type>FUNCTOR_PARAMETER()EACH(AFTER_FUNCTOR, `, PARAMETER')) {
    return ::SYMBOL`'(QUEUE()EACH(PASSED, `, PARAMETER'));
}
')')')
