// Lets a host compiler read a header that marks its functions for both sides, as CUDA's own do.
#pragma once

#ifndef __CUDACC__
// NOLINTBEGIN(bugprone-reserved-identifier)
#ifndef __host__
#define __host__
#endif
#ifndef __device__
#define __device__
#endif
#ifndef __forceinline__
#define __forceinline__ inline
#endif
// NOLINTEND(bugprone-reserved-identifier)
#endif
