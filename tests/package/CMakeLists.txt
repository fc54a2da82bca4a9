# Each way to get weft into another project. See `run`.
function(add_package_test way compiler)
  add_test(NAME package.${way}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${way} ${PROJECT_BINARY_DIR} -DCMAKE_CXX_COMPILER=${compiler}
                   -DKokkos_DIR=${Kokkos_DIR} -DKokkosKernels_DIR=${KokkosKernels_DIR}
                   -DWITH_MPI=$<TARGET_EXISTS:weft::mpi> ${ARGN})
  set_tests_properties(package.${way} PROPERTIES LABELS slow)
endfunction()

# Clang has its own OpenMP and sanitizer libraries, and a build for a GPU has one compiler.
find_program(WEFT_CLANG clang++)
set(other_compiler ${CMAKE_CXX_COMPILER})
if(WEFT_CLANG AND NOT weft_gpu AND NOT CMAKE_CXX_FLAGS MATCHES "sanitize")
  set(other_compiler ${WEFT_CLANG})
endif()

add_package_test(moved ${CMAKE_CXX_COMPILER} -DCMAKE_CXX_FLAGS=${CMAKE_CXX_FLAGS})
add_package_test(archive ${other_compiler} -DCMAKE_CXX_FLAGS=${CMAKE_CXX_FLAGS})
# Unlike the presets, this compiles each source alone, as a consumer does.
if(EXISTS ${PROJECT_SOURCE_DIR}/.git)
  add_package_test(subdirectory ${other_compiler} -DBUILD_SHARED_LIBS=ON)
endif()
