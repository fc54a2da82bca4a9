include(GoogleTest)

add_executable(process_test process_test.cpp)
target_link_libraries(process_test PRIVATE weft_test_support GTest::gmock_main)
weft_enable_warnings(process_test)
gtest_add_tests(TARGET process_test TEST_PREFIX runtime. TEST_LIST process_tests)
set_tests_properties(${process_tests} PROPERTIES TIMEOUT 120)

if(NOT weft_gpu)
  # It only calls the library, so it needs no optimisation.
  target_compile_options(process_test PRIVATE -O0)

  # Some of the library's sources, as its target compiles them in a build with -ffast-math. They come before its own.
  add_executable(reassociation_test reassociation_test.cpp ../../blas/nrm2.cpp ../../core/creation.cpp
                                    $<TARGET_OBJECTS:weft_test_main>)
  target_link_options(reassociation_test PRIVATE LINKER:--allow-multiple-definition)
  target_link_libraries(reassociation_test PRIVATE weft::weft GTest::gmock)
  target_compile_options(reassociation_test PRIVATE -O2 -ffast-math $<TARGET_PROPERTY:weft,COMPILE_OPTIONS>)
  add_test(NAME runtime.reassociation COMMAND reassociation_test)
endif()

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND NOT weft_gpu)
  add_executable(largest_test largest_test.cpp $<TARGET_OBJECTS:weft_test_main>)
  target_link_libraries(largest_test PRIVATE weft::weft GTest::gmock)
  target_compile_options(largest_test PRIVATE -O0)
  set_target_properties(largest_test PROPERTIES EXPORT_COMPILE_COMMANDS OFF)  # It is beyond clang-tidy's limits.
  build_with_slow_tests(largest_test)
  add_test(NAME runtime.largest COMMAND largest_test)
  set_tests_properties(runtime.largest PROPERTIES LABELS slow)
endif()

add_test(NAME runtime.old_kokkos_with_cuda
         COMMAND ${CMAKE_COMMAND} -S ${PROJECT_SOURCE_DIR} -B ${CMAKE_CURRENT_BINARY_DIR}/old_kokkos
                 -DKokkos_DIR=${CMAKE_CURRENT_SOURCE_DIR}/old_kokkos -DKokkosKernels_DIR=${CMAKE_CURRENT_SOURCE_DIR}/old_kokkos)
set_tests_properties(runtime.old_kokkos_with_cuda PROPERTIES PASS_REGULAR_EXPRESSION "needs Kokkos 4.0.01 or later")
