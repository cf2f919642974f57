#pragma once

// Sets a block's worth of elements on the GPU. Returns false if it cannot.
template <int Block, class T> bool fill(T *data, T value);
