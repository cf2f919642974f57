// Copying an array's part of a box between global memory and its image. All that depends on the
// array is data, so one loop serves every argument and type.
#pragma once

#include "transfers.cuh"

#include <opgen/boxes.h>

namespace opgen::gpu {

// Where a box's first run starts, in one array.
struct alignas(16) image_corner {
    i64 global;
    int shared;
    int first_element; // in shared memory
};

__device__ __forceinline__ int lowest_axis(u32 set) {
    return __ffs(set) - 1;
}

__device__ __forceinline__ int side_of(const opgen_boxes &boxes, int axis, u32 last_along) {
    return last_along >> axis & 1 ? boxes.axis[axis].last_side : int(boxes.axis[axis].side.value);
}

// The whole block calls each function.
struct image_copier {
    static constexpr int chunk = OPGEN_CHUNK_BYTES;

    const opgen_boxes &boxes;
    const opgen_image &image;
    image_corner corner;
    u32 last_along; // the axes along which this box is the last

    // A run's first chunk may begin before the array, though within the same allocation.
    __device__ __forceinline__ void start_loading() const {
        const int bytes = run_bytes();
        for_each_part({image.chunks}, [=](const char *global, int shared, int part) {
            const int offset = chunk * part - shared % u32(chunk);
            if (offset < bytes)
                start_partial_copy(shared_memory() + shared + offset, global + offset,
                                   smaller(bytes - offset, chunk));
        });
    }

    __device__ __forceinline__ void store() const {
        const int bytes = run_bytes();
        for_each_part({image.chunks}, [=](char *global, int shared, int part) {
            const int offset = chunk * part - shared % u32(chunk);
            if (offset >= 0 && offset + chunk <= bytes)
                store_word<uint4>(global + offset, shared + offset);
        });
        if (image.has_partial_chunks)
            for_each_part({{1, 1U << 31, 0}}, [=](char *global, int shared, int) {
                store_ends(global - shared, shared, shared + bytes);
            });
    }

  private:
    __device__ __forceinline__ int run_bytes() const {
        return image.run[last_along >> image.run_axis & 1].bytes;
    }

    // Calls visit(global, shared, part) with the start of each run, for each of its parts.
    template <class Visit>
    __device__ __forceinline__ void for_each_part(const short_divisor parts, Visit visit) const {
        const int outer = image.outer_axis, size = image.size, pitch = image.pitch[outer] * size;
        const i64 stride = image.stride[outer] * size;
        const u32 count = parts.value * image.runs[last_along >> outer & 1], middle = image.middle;
        OPGEN_NO_UNROLL
        for (u32 index = threadIdx.x; index < count; index += blockDim.x) {
            u32 run = index;
            const int part = int(parts.take_from(run));
            i64 global = corner.global;
            int shared = corner.shared;
            bool exists = true;
            OPGEN_NO_UNROLL
            for (u32 left = middle; left; left &= left - 1) {
                const int axis = lowest_axis(left);
                const int own = int(short_divisor{boxes.axis[axis].side}.take_from(run));
                exists &= own < side_of(boxes, axis, last_along);
                global += u32(own * size) * image.stride[axis];
                shared += own * size * image.pitch[axis];
            }
            if (exists)
                visit(in_global_memory<char>(global + run * stride), shared + int(run) * pitch,
                      part);
        }
    }

    template <class Word> static __device__ __forceinline__ void store_word(char *to, int from) {
        *reinterpret_cast<Word *>(to) = *reinterpret_cast<const Word *>(shared_memory() + from);
    }

    template <class Word>
    static __device__ __forceinline__ void store_if(bool is_wanted, char *base, int &at, int end) {
        if (is_wanted && at + int(sizeof(Word)) <= end) {
            store_word<Word>(base + at, at);
            at += sizeof(Word);
        }
    }

    // What lies before a run's whole chunks in growing words, and after them in shrinking ones.
    static __device__ __forceinline__ void store_ends(char *base, int at, int end) {
        store_if<u8>(at & 1, base, at, end);
        store_if<u16>(at & 2, base, at, end);
        store_if<u32>(at & 4, base, at, end);
        store_if<u64>(at & 8, base, at, end);
        at += (end - at) & -chunk;
        store_if<u64>(true, base, at, end);
        store_if<u32>(true, base, at, end);
        store_if<u16>(true, base, at, end);
        store_if<u8>(true, base, at, end);
    }
};

} // namespace opgen::gpu
