/* For files that launch a __global__ instance from another file. From CUDA 12.8, nvcc warns of that
 * unless it has an option which Meson cannot hand to one compiler alone. The launch still links. */
#pragma once

#if defined __NVCC__ && defined __CUDACC__ &&                                                      \
    __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1208
#pragma nv_diag_suppress 20278, 20280
#endif
