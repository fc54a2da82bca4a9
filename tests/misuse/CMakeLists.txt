# nvcc stops instantiating functions once a file has errors, and leaves out the hint beside one of its own.
if(weft_gpu STREQUAL "CUDA")
  return()
endif()

# Each file is a target that must not build. Parsing Kokkos takes most of the time, so a file holds many mistakes.
foreach(file_and_rule cases:only helpers:among_others)
  string(REPLACE ":" ";" file_and_rule ${file_and_rule})
  list(POP_FRONT file_and_rule name rule)
  set(target misuse_${name})
  add_library(${target} OBJECT EXCLUDE_FROM_ALL ${name}.cpp)
  target_include_directories(${target} PRIVATE ${PROJECT_BINARY_DIR}/include)
  target_compile_features(${target} PRIVATE cxx_std_20)
  target_compile_options(${target} PRIVATE "$<$<CXX_COMPILER_ID:Clang>:-ferror-limit=0;-fconstexpr-steps=33554432>")
  target_link_libraries(${target} PRIVATE Kokkos::kokkos)
  set_target_properties(${target} PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
  add_test(NAME misuse.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${CMAKE_COMMAND} ${PROJECT_BINARY_DIR} ${target}
                                       ${CMAKE_CURRENT_SOURCE_DIR}/${name}.cpp ${rule})
  set_tests_properties(misuse.${name} PROPERTIES RESOURCE_LOCK build_tree)
endforeach()
