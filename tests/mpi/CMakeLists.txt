if(NOT TARGET weft::mpi)
  return()
endif()

add_executable(mpi_test)
weft_add_kernel_group(mpi_test ranks blas_test.cpp derivatives_test.cpp errors_test.cpp halos_test.cpp main.cpp
                      programs_test.cpp reproducible_test.cpp results_test.cpp sparse_test.cpp ../ops/harness.cpp
                      ../reproducible/outcomes.cpp)
target_link_libraries(mpi_test PRIVATE weft_test_support weft::mpi)
target_compile_options(mpi_test PRIVATE -O1)  # The kernels are tested elsewhere.
weft_enable_warnings(mpi_test)

foreach(ranks 1 2 3 4)
  add_test(NAME mpi.${ranks} COMMAND ${launcher} ${ranks} $<TARGET_FILE:mpi_test>)
  set_tests_properties(mpi.${ranks} PROPERTIES ENVIRONMENT "${mpi_environment}" TIMEOUT 300)
endforeach()
set_property(TEST mpi.2 APPEND PROPERTY ENVIRONMENT WEFT_BLAS=kokkos-kernels)
set_property(TEST mpi.3 APPEND PROPERTY ENVIRONMENT WEFT_MIRROR=separate)

if(WEFT_BUILD_EXAMPLES)
  add_test(NAME mpi.examples COMMAND ${PROJECT_SOURCE_DIR}/tests/examples/ranks_test.sh
                                     ${PROJECT_SOURCE_DIR}/examples/digits.csv $<TARGET_FILE_DIR:ridge> ${launcher})
  set_tests_properties(mpi.examples PROPERTIES ENVIRONMENT "${mpi_environment}" TIMEOUT 600)
endif()
