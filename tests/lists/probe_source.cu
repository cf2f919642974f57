// A file that must be compiled only once.
__constant__ float gravity;

extern "C" int probe_set_gravity(float value) {
    return cudaMemcpyToSymbol(gravity, &value, sizeof value);
}

cudaError_t set_gravity(cudaStream_t stream, float value) {
    return cudaMemcpyToSymbolAsync(gravity, &value, sizeof value, 0, cudaMemcpyHostToDevice,
                                   stream);
}

namespace probe {

struct Step {
    double seconds;
    int count;
};

template <bool IsUp, class T, class F> __global__ void fall(T *speed, Step step, F f) {
    *speed = f(T(float((IsUp ? -1 : 1) * step.count * step.seconds * gravity)));
}

} // namespace probe
