cmake_minimum_required(VERSION 3.22)
project(weft VERSION 0.2.0 DESCRIPTION "Fused tensor programs on Kokkos" LANGUAGES CXX)

option(WEFT_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(WEFT_BUILD_TESTS "Build the tests (needs GoogleTest)" OFF)
option(WEFT_BUILD_BENCHMARKS "Build the benchmarks (needs Google Benchmark)" OFF)
option(WEFT_BUILD_FUZZERS "Build the fuzzers of the file readers (needs Clang)" OFF)
option(WEFT_WARNINGS_AS_ERRORS "Treat warnings in weft's own targets as errors" OFF)
option(WEFT_CUDA_CLUSTERS "Hold long rows in clusters, which Kokkos cannot launch, on the GPUs that have them" ON)
set(WEFT_MPI AUTO CACHE STRING "Build weft::mpi: ON, OFF, or AUTO for where MPI is found")

set(CMAKE_CXX_EXTENSIONS OFF)
find_package(Kokkos REQUIRED)
find_package(KokkosKernels REQUIRED)
find_package(Iconv REQUIRED)  # On Linux it is part of the C library.
if(Kokkos_VERSION VERSION_LESS 3.4)
  message(FATAL_ERROR "weft needs Kokkos 3.4 or later, but ${Kokkos_DIR} has ${Kokkos_VERSION}")
endif()
if("CUDA" IN_LIST Kokkos_DEVICES AND Kokkos_VERSION VERSION_LESS 4.0.1)
  message(FATAL_ERROR "With CUDA, weft needs Kokkos 4.0.01 or later, but ${Kokkos_DIR} has ${Kokkos_VERSION}")
endif()
set(weft_gpu ${Kokkos_DEVICES})
list(FILTER weft_gpu INCLUDE REGEX "^(CUDA|HIP|SYCL)$")
if(weft_gpu MATCHES "HIP|SYCL" AND Kokkos_VERSION VERSION_LESS 4.5)
  message(FATAL_ERROR "With ${weft_gpu}, weft needs Kokkos 4.5 or later, but ${Kokkos_DIR} has ${Kokkos_VERSION}")
endif()
if(WEFT_REQUIRE_BACKEND AND NOT WEFT_REQUIRE_BACKEND IN_LIST Kokkos_DEVICES)
  message(FATAL_ERROR "This build asks for ${WEFT_REQUIRE_BACKEND}, but the Kokkos in ${Kokkos_DIR} has only "
                      "${Kokkos_DEVICES}. Put another on CMAKE_PREFIX_PATH and delete ${PROJECT_BINARY_DIR}.")
endif()

include(cmake/targets.cmake)

# The layers, lowest first. Each includes only those before it.
set(weft_layers backends core io blas ops)

add_library(weft)
add_library(weft::weft ALIAS weft)
target_compile_features(weft PUBLIC cxx_std_20)
target_link_libraries(weft PUBLIC Kokkos::kokkos PRIVATE Kokkos::kokkoskernels Iconv::Iconv)
weft_set_library_properties(weft)
weft_enable_warnings(weft)
# Scaled norms, rotations and random numbers need IEEE arithmetic, whatever flags the rest of the build has.
# Clang warns unless its default contraction is restored first.
target_compile_options(weft PRIVATE $<$<CXX_COMPILER_ID:Clang,IntelLLVM>:-ffp-contract=on> -fno-fast-math)
if(weft_gpu STREQUAL "CUDA" AND NOT WEFT_CUDA_CLUSTERS)
  target_compile_definitions(weft PUBLIC WEFT_NO_CUDA_CLUSTERS)
elseif(weft_gpu STREQUAL "SYCL")
  target_compile_options(weft PUBLIC $<$<COMPILE_LANGUAGE:CXX>:-fsycl-default-sub-group-size=32>)  # See sycl/warp.hpp.
elseif(NOT weft_gpu)
  # A short loop that straddles two lines of code, as Kokkos Kernels' axpy may, runs 8% slower on Zen 3.
  target_compile_options(weft PRIVATE $<$<CXX_COMPILER_ID:GNU>:-falign-loops=32>)
endif()

# Links in the build tree give the headers the paths they have once installed: <weft/core/buffer.hpp>.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include/weft)
foreach(entry IN LISTS weft_layers ITEMS mpi bindings weft.hpp)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${entry} ${PROJECT_BINARY_DIR}/include/weft/${entry} SYMBOLIC)
endforeach()
target_include_directories(weft PUBLIC $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>)

file(GLOB ready_made CONFIGURE_DEPENDS ops/ready_made/*.cpp)
file(GLOB kokkos_kernels CONFIGURE_DEPENDS backends/kokkos_kernels/*.cpp)
weft_add_kernel_group(weft ready_made ${ready_made})
weft_add_kernel_group(weft kokkos_kernels ${kokkos_kernels})
foreach(layer IN LISTS weft_layers)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${layer}/*.cpp)
  list(REMOVE_ITEM sources ${ready_made} ${kokkos_kernels})
  weft_add_group(weft ${layer} ${sources})
endforeach()

add_subdirectory(mpi)
set_property(GLOBAL PROPERTY WEFT_INCLUDE_DIRECTORY ${PROJECT_BINARY_DIR}/include)
include(cmake/bindings.cmake)
include(cmake/install.cmake)

if(WEFT_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(WEFT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(WEFT_BUILD_TESTS OR WEFT_BUILD_FUZZERS)
  add_subdirectory(tests/fuzz)
endif()
if(WEFT_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
