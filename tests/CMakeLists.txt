find_package(GTest REQUIRED)

add_library(weft_test_support OBJECT support/main.cpp support/recorder.cpp support/reference.cpp)
target_include_directories(weft_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(weft_test_support PUBLIC weft::weft Kokkos::kokkoskernels GTest::gmock)
weft_enable_warnings(weft_test_support)

# One program for each layer. It runs twice: as it is, and with mirrors that are real second copies on any back end.
foreach(layer IN LISTS weft_layers)
  add_executable(${layer}_test)
  file(GLOB sources CONFIGURE_DEPENDS ${layer}/*.cpp)
  weft_add_group(${layer}_test ${layer} ${sources})
  target_link_libraries(${layer}_test PRIVATE weft_test_support)
  weft_enable_warnings(${layer}_test)
  add_test(NAME ${layer} COMMAND ${layer}_test)
  add_test(NAME ${layer}.separate_mirrors COMMAND ${layer}_test)
  set_tests_properties(${layer}.separate_mirrors PROPERTIES ENVIRONMENT WEFT_MIRROR=separate)
endforeach()
# These spend their time on their own kernels, so they gain more from being compiled side by side.
set_target_properties(ops_test PROPERTIES UNITY_BUILD OFF)

add_test(NAME core.bad_mirror_variable
         COMMAND core_test --gtest_also_run_disabled_tests --gtest_filter=*RefusesABadVariable)
set_tests_properties(core.bad_mirror_variable PROPERTIES ENVIRONMENT WEFT_MIRROR=both)

find_program(WEFT_PYTHON python3 HINTS ${PROJECT_SOURCE_DIR}/.deps/python/bin)
foreach(folder docs misuse netlib numpy)
  add_subdirectory(${folder})
endforeach()

if(WEFT_BUILD_EXAMPLES)
  foreach(example kmeans mlogreg ridge species)
    add_test(NAME examples.${example} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/examples/${example}_test.sh
                                              $<TARGET_FILE:${example}> ${PROJECT_SOURCE_DIR}/examples/digits.csv)
  endforeach()
endif()

set(prefix ${CMAKE_CURRENT_BINARY_DIR}/prefix)
add_test(NAME package.install COMMAND ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --prefix ${prefix})
add_test(NAME package.find
         COMMAND ${CMAKE_CTEST_COMMAND} --build-and-test ${CMAKE_CURRENT_SOURCE_DIR}/consumer consumer
                 --build-generator ${CMAKE_GENERATOR}
                 --build-options -Dweft_ROOT=${prefix} -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}
                                 -DCMAKE_CXX_FLAGS=${CMAKE_CXX_FLAGS}
                 --test-command consumer)
set_tests_properties(package.install PROPERTIES FIXTURES_SETUP installed)
set_tests_properties(package.find PROPERTIES FIXTURES_REQUIRED installed
                                             PASS_REGULAR_EXPRESSION "\\[\\[0.5 +0.5 *\\]\n \\[0.25 0.75\\]\\]")

# Building this target shows that each public header compiles alone.
add_library(headers_alone OBJECT EXCLUDE_FROM_ALL)
target_include_directories(headers_alone PRIVATE ${PROJECT_BINARY_DIR}/include)
target_compile_features(headers_alone PRIVATE cxx_std_20)
target_link_libraries(headers_alone PRIVATE Kokkos::kokkos)
set_target_properties(headers_alone PROPERTIES UNITY_BUILD OFF)
file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ../core/*.hpp ../blas/*.hpp ../ops/*.hpp)
foreach(header IN LISTS headers)
  file(CONFIGURE OUTPUT headers/${header}.cpp CONTENT "#include <weft/${header}>\n")
  target_sources(headers_alone PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/headers/${header}.cpp)
endforeach()
