# cmake -B build -Dopgen_DIR=$(opgen --cmake-dir) && cmake --build build && build/blend
cmake_minimum_required(VERSION 3.20)
project(blend CXX CUDA)
find_package(CUDAToolkit REQUIRED)
find_package(opgen REQUIRED)

add_executable(blend main.cpp)
target_link_libraries(blend PRIVATE CUDA::cudart_static)
opgen_target_instances(blend kernels.def)
