find_package(benchmark REQUIRED)

add_library(benchmark_support OBJECT main.cpp timing.cpp)
target_link_libraries(benchmark_support PUBLIC weft::weft Kokkos::kokkoskernels benchmark::benchmark)
weft_enable_warnings(benchmark_support)

add_library(benchmark_peers OBJECT peers/eigen.cpp peers/plain_kokkos.cpp peers/spmv.cpp)
target_link_libraries(benchmark_peers PUBLIC benchmark_support)
weft_enable_warnings(benchmark_peers)
if("CUDA" IN_LIST Kokkos_DEVICES)
  find_package(CUDAToolkit REQUIRED)
  target_sources(benchmark_peers PRIVATE peers/cublas.cpp)
  target_link_libraries(benchmark_peers PUBLIC CUDA::cublas)
else()
  target_sources(benchmark_peers PRIVATE peers/openblas.cpp)
  find_package(OpenBLAS QUIET)
  if(OpenBLAS_FOUND)
    target_compile_definitions(benchmark_peers PRIVATE WEFT_HAS_OPENBLAS)
    target_include_directories(benchmark_peers SYSTEM PRIVATE ${OpenBLAS_INCLUDE_DIRS})
    target_link_libraries(benchmark_peers PUBLIC ${OpenBLAS_LIBRARIES})
  endif()
  find_package(Eigen3 QUIET NO_MODULE)
  if(Eigen3_FOUND AND "OPENMP" IN_LIST Kokkos_DEVICES)
    # GCC 12 warns of its own AVX-512 headers, where Eigen uses them.
    target_compile_options(benchmark_peers PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
    target_compile_definitions(benchmark_peers PRIVATE WEFT_HAS_EIGEN)
    target_link_libraries(benchmark_peers PRIVATE Eigen3::Eigen)
  endif()
endif()

add_executable(fuse_benchmark)
weft_add_kernel_group(fuse_benchmark programs across_rows.cpp axes.cpp ready_made.cpp row_local.cpp small_calls.cpp
                      sparse_rows.cpp)
target_link_libraries(fuse_benchmark PRIVATE benchmark_support benchmark_peers)
weft_enable_warnings(fuse_benchmark)

add_executable(simulation_benchmark)
weft_add_kernel_group(simulation_benchmark simulation simulation/beside_kokkos.cpp simulation/columns.cpp
                      simulation/indexed.cpp simulation/stencils.cpp)
target_link_libraries(simulation_benchmark PRIVATE benchmark_support)
weft_enable_warnings(simulation_benchmark)

add_executable(everyday_benchmark)
weft_add_kernel_group(everyday_benchmark everyday everyday/grids.cpp everyday/held_out.cpp everyday/learning.cpp
                      everyday/solvers.cpp everyday/statistics.cpp everyday/suite.cpp)
target_link_libraries(everyday_benchmark PRIVATE benchmark_support)
weft_enable_warnings(everyday_benchmark)

add_executable(derivatives_benchmark derivatives/derivatives.cpp)
target_link_libraries(derivatives_benchmark PRIVATE benchmark_support)
weft_enable_warnings(derivatives_benchmark)

add_executable(reproducible_benchmark reproducible.cpp)
target_link_libraries(reproducible_benchmark PRIVATE benchmark_support)
weft_enable_warnings(reproducible_benchmark)

add_executable(files_benchmark files.cpp)
target_link_libraries(files_benchmark PRIVATE benchmark_support)
weft_enable_warnings(files_benchmark)

if(TARGET weft::mpi)
  add_executable(ranks_benchmark ranks.cpp)
  target_link_libraries(ranks_benchmark PRIVATE weft::mpi)
  weft_enable_warnings(ranks_benchmark)
endif()

add_executable(memory_benchmark memory.cpp)
target_link_libraries(memory_benchmark PRIVATE weft::weft benchmark::benchmark)
weft_enable_warnings(memory_benchmark)

# Building this target prints the time that each of its files takes.
add_library(compile_time OBJECT EXCLUDE_FROM_ALL compile_time/plain.cpp compile_time/fused.cpp
                                                 compile_time/ready_made.cpp compile_time/plain_formula.cpp
                                                 compile_time/fused_formula.cpp)
target_link_libraries(compile_time PRIVATE weft::weft)
set_target_properties(compile_time PROPERTIES UNITY_BUILD OFF
                                              CXX_COMPILER_LAUNCHER ${CMAKE_CURRENT_SOURCE_DIR}/compile_time/timed)

add_subdirectory(bindings)
add_subdirectory(level1)
