find_package(benchmark REQUIRED)

add_executable(memory_benchmark memory.cpp)
target_link_libraries(memory_benchmark PRIVATE weft::weft benchmark::benchmark)
weft_enable_warnings(memory_benchmark)
