// A cast between every two types, a reduction of two, and a value axis.
#include "example.hpp"

#include <mixed.hpp>

#include <cstdint>

namespace {

using bytes = std::vector<uint8_t>;

bool casts(const opgen_op *cast, const void *from, opgen_type t, void *to, opgen_type u) {
    const int64_t shape[] = {2};
    const opgen_tensor x = opgen_tensor_make(gpu(), from, t, 1, shape, nullptr),
                       y = opgen_tensor_make(gpu(), to, u, 1, shape, nullptr);
    const opgen_arg args[] = {opgen_arg_tensor(&x), opgen_arg_tensor(&y)};
    return opgen_call(gpu(), cast, args, 2, nullptr) == OPGEN_OK;
}

// Every type holds 0 and 1, so those come back from any two.
int round_trips() {
    const opgen_op *cast = opgen_find(mixed_library(), "cast");
    const gpu_array<float> start({1, 0});
    const gpu_array<uint8_t> first(bytes(16, 7)), second(bytes(16, 7));
    int whole = 0;
    for (int instance = 0; instance < opgen_op_instance_count(cast); instance++) {
        const opgen_type t = opgen_op_instance_type(cast, instance, 0),
                         u = opgen_op_instance_type(cast, instance, 1);
        const gpu_array<float> end({5, 5});
        whole += casts(cast, start.data, OPGEN_F32, first.data, t) &&
                 casts(cast, first.data, t, second.data, u) &&
                 casts(cast, second.data, u, end.data, OPGEN_F32) && end.holds({1, 0});
    }
    return whole;
}

} // namespace

int main() {
    const gpu_array<float> x({-1, 2.5, 300});
    const gpu_array<uint8_t> narrow(bytes(3, 7));
    must(mixed_cast_f32_u8(gpu(), x.data, narrow.data, x.size));
    expect(narrow.holds({0, 2, 255}), "a typed cast");
    expect(mixed::cast<float, uint8_t>{}(300) == 255, "its functor");
    expect(round_trips() == 15 * 15, "all pairs of types, by table");

    const gpu_array<uint16_t> halves({0x4000, 0x4400}); // 2 and 4
    const gpu_array<float> weights({4, 1}), r({0});
    must(mixed_rms_f16_f32(gpu(), halves.data, weights.data, r.data, halves.size));
    expect(r.holds({4}), "f16 with weights in f32");

    must(mixed_power_f32(gpu(), weights.data, weights.data, 0.5, 3, weights.size));
    expect(weights.holds({32, 0.5}), "a value axis");
    expect(mixed_power_f32(gpu(), x.data, x.data, 1, 5, x.size) == OPGEN_ERROR_VALUE,
           "a value that is not listed is refused");
}
