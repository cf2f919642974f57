m4_dnl A parameter of the template, from the operands of a call.
m4_define(`GIVEN', `CASE(ROLE,
    `stream', `opgen_given.stream()',
    `functor', `opgen_functor{EACH(MEMBERS, `opgen_given.scalar<STORED>(OPERAND)', `, ')}',
    `scalar', `opgen_given.stored<STORED>(OPERAND)',
    `pointer', `opgen_given.pointer<STORED>(OPERAND)',
    `opgen_given.pointer<const STORED>(OPERAND)')')

PART(`cu', `#include <opgen/gpu/kernel.cuh>

#include "PREFIX()_`'FUNCTOR.hpp"

TEMPLATE(`scope/shield')EACH(CUDA_HEADERS, `#include <HEADER>
')TEMPLATE(`scope/unshield')TEMPLATE(`scope/plain-words')m4_dnl
EACH(INCLUDED, `#include "HEADER"
')
namespace opgen_body::PREFIX {

template <class storage_t, class = void> struct NAME()_op;
EACH(ENTRIES, `
template <class storage_t> struct NAME()_op<storage_t, opgen::if_one_of<storage_t, TYPE_NAMES>> {
    using T = opgen::gpu::cuda_t<storage_t>;
    using opgen_functor = FUNCTOR()_functor<T>;

    // The template is either <class T, class F> or <class F>.
AT_ENTRY
    template <class opgen_f> static auto opgen_find(int) -> decltype(&::KERNEL_NAME<T, opgen_f>) { return &::KERNEL_NAME<T, opgen_f>; }
AT_ENTRY
    template <class opgen_f> static auto opgen_find(long) { return &::KERNEL_NAME<opgen_f>; }
RESUME

    static opgen_status opgen_start(const opgen::gpu::given &opgen_given) {
EACH(KERNEL_PARAMETERS, `        const auto ARGUMENT = GIVEN;
')m4_dnl
IF_ANY(LAUNCH_SIZES, `        const opgen::gpu::configuration opgen_how = {
EACH(LAUNCH_SIZES, `AT()opgen::gpu::extent(CODE)', `,
')};
', `        const opgen::gpu::host_function opgen_how = {};
')m4_dnl
AT_ENTRY
        return opgen::gpu::start(opgen_given.plan, opgen_how, opgen_find<opgen_functor>(0), EACH(KERNEL_PARAMETERS, `ARGUMENT', `, '));
RESUME
    }
};
')
} // namespace opgen_body::PREFIX
m4_define(`BACKEND', `gpu')TEMPLATE(`operator/instances')m4_dnl
')

PART(`cpp_calls', `EACH(INSTANCES, `
template <class opgen_type, opgen::if_one_of<opgen_type, TYPE> * = nullptr>
opgen_status KERNEL_CPP_NAME`'(opgen_queue *QUEUE, EACH(BEFORE_FUNCTOR, `PARAMETER, ')::opgen_body::PREFIX::FUNCTOR()_functor<opgen_type>FUNCTOR_PARAMETER()EACH(AFTER_FUNCTOR, `, PARAMETER')) {
    return ::SYMBOL`'(QUEUE()EACH(PASSED, `, PARAMETER'));
}
')')
