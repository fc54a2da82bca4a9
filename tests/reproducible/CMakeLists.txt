add_executable(reproducible_test $<TARGET_OBJECTS:weft_test_main> on_cpu.cpp on_gpu.cpp plainly.cpp random_programs.cpp
                                 ../ops/harness.cpp ../ops/random/evaluator.cpp)
weft_add_kernel_group(reproducible_test checks blas_test.cpp everywhere_test.cpp maths_test.cpp outcomes.cpp sums_test.cpp)
target_link_libraries(reproducible_test PRIVATE weft_test_support)
weft_enable_warnings(reproducible_test)
set_source_files_properties(plainly.cpp PROPERTIES COMPILE_OPTIONS -O0)
if(NOT weft_gpu)
  # A simulated GPU spends its time at barriers, and the random programs run on little data.
  set_source_files_properties(on_gpu.cpp random_programs.cpp PROPERTIES COMPILE_OPTIONS -O0)
  set_source_files_properties(on_cpu.cpp PROPERTIES COMPILE_OPTIONS -O2)
  build_with_slow_tests(reproducible_test)
endif()

if(COMMAND compile_as_user)
  if("OPENMP" IN_LIST Kokkos_DEVICES)
    set(openmp -fopenmp)
  endif()
  compile_as_user(on_any_cpu on_any_cpu.cpp ${CMAKE_CXX_COMPILER} -O1 -march=x86-64 -funsafe-math-optimizations
                  -ffp-contract=fast -I${CMAKE_CURRENT_SOURCE_DIR}/..)
  target_sources(reproducible_test PRIVATE on_any_cpu.o)
  target_compile_definitions(reproducible_test PRIVATE WEFT_TEST_ANY_CPU)
endif()

add_test(NAME reproducible COMMAND reproducible_test)
set_tests_properties(reproducible PROPERTIES LABELS slow)
foreach(threads 1 3 4)
  add_test(NAME reproducible.${threads}_threads COMMAND reproducible_test --gtest_filter=Reproducible*:*AnyThreads*)
  set_tests_properties(reproducible.${threads}_threads PROPERTIES LABELS slow
                       ENVIRONMENT "OMP_NUM_THREADS=${threads};OMP_WAIT_POLICY=passive")
endforeach()

# Nothing builds this. It shows that file to clang-tidy.
add_library(reproducible_sources OBJECT EXCLUDE_FROM_ALL on_any_cpu.cpp)
target_link_libraries(reproducible_sources PRIVATE weft_test_support)
