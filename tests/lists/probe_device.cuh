#pragma once

struct halved {
    __device__ float operator()(float x) const { return __fdividef(x, 2); }
};
