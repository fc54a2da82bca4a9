# A project of its own: cmake -S examples/fortran -B build/fortran -DCMAKE_PREFIX_PATH=/path/to/weft
cmake_minimum_required(VERSION 3.22)
project(column CXX Fortran)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

find_package(weft REQUIRED)
weft_add_bindings(kernels SOURCES kernels.cpp LANGUAGES Fortran)

add_executable(column column.f90)
target_link_libraries(column PRIVATE kernels)
