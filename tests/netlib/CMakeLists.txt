# Netlib's own Level-1 test programs, with their calls sent to weft.
find_program(WEFT_NETLIB_PROGRAM xblat1d PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/blas)
if(NOT WEFT_NETLIB_PROGRAM)
  message(WARNING "Netlib's tests are left out: they need Debian's libblas-test, which `tools/setup test` installs")
  return()
endif()
cmake_path(GET WEFT_NETLIB_PROGRAM PARENT_PATH programs)

add_library(netlib_adapter MODULE adapter.cpp)
target_link_libraries(netlib_adapter PRIVATE weft::weft)
weft_enable_warnings(netlib_adapter)

foreach(program xblat1s xblat1d xblat1c xblat1z xscblat1 xdcblat1 xccblat1 xzcblat1)
  set(command ${CMAKE_CURRENT_SOURCE_DIR}/run $<TARGET_FILE:netlib_adapter> ${programs}/${program})
  add_test(NAME netlib.${program} COMMAND ${command})
  add_test(NAME netlib.${program}.kokkos_kernels COMMAND ${command})
  set_tests_properties(netlib.${program}.kokkos_kernels PROPERTIES ENVIRONMENT WEFT_BLAS=kokkos-kernels)
endforeach()
