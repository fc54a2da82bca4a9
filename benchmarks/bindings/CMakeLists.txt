include(${PROJECT_SOURCE_DIR}/cmake/languages.cmake)
if(NOT "Fortran" IN_LIST languages)
  return()
endif()

weft_add_bindings(timed SOURCES exports.cpp LANGUAGES ${languages})
add_executable(bindings_benchmark calls.cpp calls.f90)
target_link_libraries(bindings_benchmark PRIVATE timed weft::weft benchmark::benchmark)
weft_enable_warnings(bindings_benchmark)
