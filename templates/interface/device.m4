/// The id for a name. No operator has the id that an unknown name gives.
inline id find(const char *name) {
    static const char *const names[] = {""EACH(OPERATORS, `, "NAME"')};
    for (const char *const &known : names)
        if (name && ::strcmp(name, known) == 0)
            return id(&known - names);
    return id::opgen_none;
}

/// A functor that is chosen at run time, such as function<float(float, float)>(find("add")).
template <class Signature, class Element = opgen::gpu::element_of<Signature>>
using function = opgen::gpu::switched<::opgen_body::PREFIX::opgen_switch, Signature, Element>;

/// A pointer that the kernels of this file can call on the current device, or NULL.
template <class Signature, class Element = opgen::gpu::element_of<Signature>>
static Signature *pointer(id which) {
    return opgen::gpu::fetch_pointer<::opgen_body::PREFIX::opgen_switch, Element>(which, static_cast<Signature *>(nullptr));
}

/// out[i] = f(in[i]...) for a __device__ lambda or a functor. With no arrays, calls f(i).
template <class F, class... Array> opgen_status map(opgen_queue *q, F f, ::int64_t n, Array *...out_then_in) {
    return opgen::gpu::map_callable<PREFIX()_opgen_schedule>(PREFIX()_plan, q, f, n, out_then_in...);
}

/// From a kernel, under -rdc: launches a MAP as a child grid, with the arguments of its typed call.
template <class Element>
__device__ cudaError_t launch(id which, const opgen_arg *args, int arg_count, ::int64_t n, cudaStream_t stream = nullptr) {
    return opgen::gpu::launch_child<::opgen_body::PREFIX::opgen_switch, Element>(which, args, arg_count, n, stream);
}
