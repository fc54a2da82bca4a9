# Compiles and runs the C++ in the README and in docs/. pages.py tells how blocks become programs.
if(NOT WEFT_PYTHON)
  return()
endif()
set(script ${CMAKE_CURRENT_SOURCE_DIR}/pages.py)
file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/generated)
set(CMAKE_UNITY_BUILD OFF)
if(NOT weft_gpu)
  add_compile_options(-O0)
endif()

# add_docs_program(TARGET LIBRARY INPUTS ARGUMENT...) builds the source that pages.py writes with those arguments.
function(add_docs_program target library inputs)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/generated/${target}.cpp)
  add_custom_command(OUTPUT ${source} COMMAND ${WEFT_PYTHON} ${script} ${ARGN} ${source} DEPENDS ${script} ${inputs})
  add_executable(${target} ${source})
  target_link_libraries(${target} PRIVATE ${library})
endfunction()

set(template ${CMAKE_CURRENT_SOURCE_DIR}/examples.cpp.in)
add_docs_program(docs_test weft::weft "${template};${pages}" fill ${template})
add_test(NAME docs COMMAND docs_test)
string(JOIN ".*" expected "^1.25\n\\[\\[3.?\\]\n \\[5.?\\]\\]\n1 pass" "\n\\[2. 0. 0.\\]\n" "sparse way: visits only"
       "-0.37754067 +0.74491866 +1.24491866" "-2.61666" "0.115529" "12.0 .0.25 +0.125 +0.0625..-2. +2...-1. +1.."
       "-0.5 +0. " "0. 2. 0..\n .0. 5. 0...\n8\n\\[1. 1. 0. 0. 2. 0. 0. 3.\\]\n$")
set_tests_properties(docs PROPERTIES ENVIRONMENT "OMP_PROC_BIND=false;WEFT_MIRROR=separate" PASS_REGULAR_EXPRESSION "${expected}")

# add_page_test(NAME PAGE NUMBER [RANKS...]) checks that a page's whole program prints what the page shows.
macro(add_page_test name page number)
  list(APPEND programs ${page}:${number})
  set(run ${WEFT_PYTHON} ${script} run ${page} ${number})
  if(${ARGC} EQUAL 3)
    add_docs_program(docs_${name} weft::weft ${PROJECT_SOURCE_DIR}/${page} write ${page} ${number})
    add_test(NAME docs.${name} COMMAND ${run} $<TARGET_FILE:docs_${name}>)
    set_tests_properties(docs.${name} PROPERTIES ENVIRONMENT OMP_PROC_BIND=false)
  elseif(TARGET weft::mpi)
    add_docs_program(docs_${name} weft::mpi ${PROJECT_SOURCE_DIR}/${page} write ${page} ${number})
    foreach(ranks ${ARGN})
      add_test(NAME docs.${name}.${ranks} COMMAND ${run} ${launcher} ${ranks} $<TARGET_FILE:docs_${name}>)
      set_tests_properties(docs.${name}.${ranks} PROPERTIES ENVIRONMENT "OMP_PROC_BIND=false;${mpi_environment}" TIMEOUT 120)
    endforeach()
  endif()
endmacro()

add_page_test(readme README.md 0)
add_page_test(tutorial docs/tutorial.md 0)
add_page_test(tutorial_mpi docs/tutorial.md 1 1 3)
add_page_test(mpi docs/mpi.md 0 1 3)

add_test(NAME docs.every_block COMMAND ${WEFT_PYTHON} ${script} check ${programs})
