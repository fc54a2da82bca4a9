# The tables of docs/numpy.md and cases.md, compiled and compared with NumPy itself.
execute_process(COMMAND ${WEFT_PYTHON} -c "import numpy, scipy; assert int(numpy.__version__.split('.')[0]) >= 2"
                RESULT_VARIABLE lacks_numpy ERROR_QUIET)
if(lacks_numpy)
  message(WARNING "The comparison with NumPy is left out: it needs NumPy 2 and SciPy, which `tools/setup test` installs")
  return()
endif()

add_executable(npy_copy npy_copy.cpp)
target_link_libraries(npy_copy PRIVATE weft::weft)
weft_enable_warnings(npy_copy)
add_test(NAME numpy.files COMMAND ${WEFT_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/exchange.py $<TARGET_FILE:npy_copy>)

execute_process(COMMAND ${WEFT_PYTHON} -c "import jax" RESULT_VARIABLE lacks_jax ERROR_QUIET)
if(lacks_jax)
  message(STATUS "The slow comparison of values is left out: it also needs JAX, which `tools/setup jax` installs")
  return()
endif()

set(functions print_documented print_further)
set(tables ${PROJECT_SOURCE_DIR}/docs/numpy.md ${CMAKE_CURRENT_SOURCE_DIR}/cases.md)
add_executable(numpy_test main.cpp)
foreach(function table IN ZIP_LISTS functions tables)
  add_custom_command(OUTPUT generated/${function}.cpp
                     COMMAND ${CMAKE_COMMAND} -E make_directory generated
                     COMMAND ${WEFT_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/tables.py ${function} ${table} generated/${function}.cpp
                     DEPENDS tables.py inputs.hpp ${table})
  target_sources(numpy_test PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated/${function}.cpp)
endforeach()
target_include_directories(numpy_test PRIVATE ..)
target_link_libraries(numpy_test PRIVATE weft::weft)
target_compile_options(numpy_test PRIVATE -O1)  # It is many programs, each run once on little data.
set_target_properties(numpy_test PROPERTIES UNITY_BUILD OFF)
weft_enable_warnings(numpy_test)
add_test(NAME numpy COMMAND ${WEFT_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/compare.py $<TARGET_FILE:numpy_test> ${tables})
build_with_slow_tests(numpy_test)
set_tests_properties(numpy PROPERTIES LABELS slow)
