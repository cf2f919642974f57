// A kernel is a struct. Its constants configure the launch, its members are the launch's parameter,
// and each thread calls its run(). src/schedule/ writes the members in the order of the struct.
#pragma once

#include <opgen/gpu/machine.cuh>
#include <opgen/kernel/folded.hpp>

namespace opgen::gpu {

// The defaults of the constants, which opgen_config explains.
template <opgen_kernel_id Id> struct kernel_base {
    static constexpr opgen_kernel_id id = Id;
    static constexpr int threads = OPGEN_THREADS, max_threads = OPGEN_THREADS, min_blocks = 0;
    static constexpr int width = 1, depth = 1, tile = 0, long_tile = 0;
    static constexpr int state_bytes = 0, stage_size = 0, capacity = 0;
};

template <class Kernel>
__global__ void __launch_bounds__(Kernel::max_threads, Kernel::min_blocks)
    entry(const __grid_constant__ Kernel kernel) {
    kernel.run();
}

// Where a kernel cannot take an operator, it is not even instantiated.
using no_kernel = kernel_base<OPGEN_NO_KERNEL>;
template <bool Suits, class Kernel> using kernel_if = std::conditional_t<Suits, Kernel, no_kernel>;

template <class Kernel> constexpr opgen_config config_of() {
    return {Kernel::id,         sizeof(Kernel),      alignof(Kernel),    Kernel::threads,
            Kernel::min_blocks, Kernel::width,       Kernel::depth,      Kernel::tile,
            Kernel::long_tile,  Kernel::state_bytes, Kernel::stage_size, Kernel::capacity};
}

// Each kind has a struct, which lists its `kernels` and adds its own part in `describe()`.
template <class Kind, class = typename Kind::kernels> struct instance;

template <class Kind, class... Kernel> struct instance<Kind, types<Kernel...>> {
    static constexpr opgen_traits traits() {
        opgen_traits all = {};
        int count = 0;
        ((all.configs[count++] = config_of<Kernel>()), ...);
        Kind::describe(all);
        return all;
    }
};

// How the values of an operator's value axes are read from NVRTC.
template <auto... Value> struct values {
    i64 all[sizeof...(Value)] = {i64(Value)...};
};

template <class Op> constexpr void describe_fold(opgen_traits &traits) {
    traits.inputs = members_of<typename Op::opgen_inputs>;
    traits.outputs = members_of<typename Op::opgen_outputs>;
    traits.constants = members_of<typename Op::opgen_constants>;
}

} // namespace opgen::gpu
