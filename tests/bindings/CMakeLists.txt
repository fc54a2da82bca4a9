include(${PROJECT_SOURCE_DIR}/cmake/languages.cmake)
if(NOT languages)
  return()
endif()
if(TARGET weft::mpi)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI OPTIONAL_COMPONENTS CXX Fortran)
  set(mpi MPI)
endif()

weft_add_bindings(kernels SOURCES kernels.cpp LANGUAGES ${languages} ${mpi})
target_compile_options(kernels_programs PRIVATE $<$<NOT:$<BOOL:${weft_gpu}>>:-O1>)  # The kernels are tested elsewhere.

add_executable(bindings_test c_test.cpp $<TARGET_OBJECTS:weft_test_main>)
target_link_libraries(bindings_test PRIVATE kernels weft_test_support)
target_compile_options(bindings_test PRIVATE $<$<NOT:$<BOOL:${weft_gpu}>>:-O0>)
add_test(NAME bindings.cxx COMMAND bindings_test)
set_tests_properties(bindings.cxx PROPERTIES FIXTURES_SETUP standardised)  # It saves what C++ gives, for the others.

add_executable(plain_c_test plain_test.c)
target_link_libraries(plain_c_test PRIVATE kernels)
set_target_properties(plain_c_test PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF UNITY_BUILD OFF)
add_test(NAME bindings.c COMMAND plain_c_test)
set(tests bindings.c)

if("Fortran" IN_LIST languages)
  add_library(default_space STATIC default_space.cpp default_space.f90)
  target_link_libraries(default_space PRIVATE weft::weft)
  add_executable(fortran_test fortran_test.f90)
  target_link_libraries(fortran_test PRIVATE kernels default_space)
  add_test(NAME bindings.fortran COMMAND fortran_test)
  add_test(NAME bindings.fortran_stops COMMAND sh -c "! \"$0\" stop 2>stopped && grep 'standardise: .*shape' stopped"
                                               $<TARGET_FILE:fortran_test>)
  list(APPEND tests bindings.fortran)
  if(MPI_Fortran_FOUND)
    add_executable(fortran_ranks_test ranks_test.f90)
    target_link_libraries(fortran_ranks_test PRIVATE kernels default_space MPI::MPI_Fortran)
    add_test(NAME bindings.fortran_ranks COMMAND ${launcher} 3 $<TARGET_FILE:fortran_ranks_test>)
    set_tests_properties(bindings.fortran_ranks PROPERTIES ENVIRONMENT "${mpi_environment}" TIMEOUT 120)
  endif()
endif()

if("Python" IN_LIST languages)
  set(pytest ${WEFT_PYTHON} -B -m pytest -q -rs -p no:cacheprovider)
  add_test(NAME bindings.python COMMAND ${pytest} ${CMAKE_CURRENT_SOURCE_DIR}/python_test.py)
  list(APPEND tests bindings.python)
  if(mpi)
    add_test(NAME bindings.python_ranks COMMAND ${launcher} 3 ${pytest} ${CMAKE_CURRENT_SOURCE_DIR}/ranks_test.py)
    set_tests_properties(bindings.python_ranks PROPERTIES ENVIRONMENT "${mpi_environment}" TIMEOUT 120)
  endif()
endif()
set_tests_properties(${tests} PROPERTIES FIXTURES_REQUIRED standardised TIMEOUT 300)

foreach(target weft_c weft_fortran kernels_programs kernels kernels_python bindings_test plain_c_test fortran_test)
  if(TARGET ${target})
    weft_enable_warnings(${target})
  endif()
endforeach()

add_test(NAME bindings.generator COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/generator_test.sh ${CMAKE_COMMAND}
                                         ${PROJECT_SOURCE_DIR}/cmake/bindings)

# The examples are projects of their own, which `examples_test.sh` builds against an installed weft.
foreach(example Fortran Python)
  if(example IN_LIST languages)
    string(TOLOWER ${example} folder)
    add_test(NAME package.${folder} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/examples_test.sh ${folder} ${PROJECT_BINARY_DIR} ${WEFT_PYTHON})
    set_tests_properties(package.${folder} PROPERTIES LABELS slow
                         ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER};FC=${CMAKE_Fortran_COMPILER};CXXFLAGS=${CMAKE_CXX_FLAGS}")
  endif()
endforeach()

# Nothing builds this. It shows their sources to clang-tidy.
add_library(example_exports OBJECT EXCLUDE_FROM_ALL ../../examples/fortran/kernels.cpp ../../examples/python/kernels.cpp)
target_link_libraries(example_exports PRIVATE weft_c weft::weft)
target_compile_definitions(example_exports PRIVATE WEFT_BINDINGS=examples)
set_target_properties(example_exports PROPERTIES UNITY_BUILD OFF)
