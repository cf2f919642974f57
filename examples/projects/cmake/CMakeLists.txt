# With opgen installed, where CMAKE_PREFIX_PATH finds it.
cmake_minimum_required(VERSION 3.20)
project(app C CXX CUDA)

find_package(opgen REQUIRED)
opgen_add_library(dsp ../dsp.def)
opgen_add_library(stats ../stats.def STATIC)
add_executable(app ../app.c)
target_link_libraries(app dsp stats)

opgen_add_library(own ../own.def)
add_executable(caller ../caller.cpp)
target_link_libraries(caller own_instances)
