find_package(GTest REQUIRED)

add_library(weft_test_support OBJECT support/main.cpp support/recorder.cpp support/reference.cpp)
target_include_directories(weft_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(weft_test_support PUBLIC weft::weft GTest::gmock)
weft_enable_warnings(weft_test_support)

# One program for each layer. It runs twice: as it is, and with mirrors that are real second copies on any back end.
foreach(layer IN LISTS weft_layers)
  file(GLOB sources CONFIGURE_DEPENDS ${layer}/*.cpp)
  if(NOT sources)
    continue()
  endif()
  add_executable(${layer}_test ${sources})
  target_link_libraries(${layer}_test PRIVATE weft_test_support)
  weft_enable_warnings(${layer}_test)
  add_test(NAME ${layer} COMMAND ${layer}_test)
  add_test(NAME ${layer}.separate_mirrors COMMAND ${layer}_test)
  set_tests_properties(${layer}.separate_mirrors PROPERTIES ENVIRONMENT WEFT_MIRROR=separate)
endforeach()

add_test(NAME core.bad_mirror_variable
         COMMAND core_test --gtest_also_run_disabled_tests --gtest_filter=*RefusesABadVariable)
set_tests_properties(core.bad_mirror_variable PROPERTIES ENVIRONMENT WEFT_MIRROR=both)
