find_package(benchmark REQUIRED)

add_executable(fuse_benchmark main.cpp timing.cpp row_local.cpp across_rows.cpp)
target_link_libraries(fuse_benchmark PRIVATE weft::weft benchmark::benchmark)
weft_enable_warnings(fuse_benchmark)
if("CUDA" IN_LIST Kokkos_DEVICES)
  find_package(CUDAToolkit REQUIRED)
  target_sources(fuse_benchmark PRIVATE peers_cublas.cpp)
  target_link_libraries(fuse_benchmark PRIVATE CUDA::cublas)
else()
  target_sources(fuse_benchmark PRIVATE peers_none.cpp)
endif()

add_executable(memory_benchmark memory.cpp)
target_link_libraries(memory_benchmark PRIVATE weft::weft benchmark::benchmark)
weft_enable_warnings(memory_benchmark)

# Building this target prints the time that each of its files takes.
add_library(compile_time OBJECT EXCLUDE_FROM_ALL compile_time/plain.cpp compile_time/fused.cpp
                                                 compile_time/ready_made.cpp)
target_link_libraries(compile_time PRIVATE weft::weft)
set_target_properties(compile_time PROPERTIES UNITY_BUILD OFF
                                              CXX_COMPILER_LAUNCHER ${CMAKE_CURRENT_SOURCE_DIR}/compile_time/timed)

add_subdirectory(level1)
