# Programs are compiled in the user's files, with the user's flags.
if(weft_gpu OR NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64 OR CMAKE_CXX_FLAGS MATCHES "sanitize")
  return()
endif()

if("OPENMP" IN_LIST Kokkos_DEVICES)
  set(openmp -fopenmp)
endif()
find_program(WEFT_GXX g++)
find_program(WEFT_CLANGXX clang++)

# Compiles `source` to `name`.o, with that compiler and no flags but the remaining arguments.
function(compile_as_user name source compiler)
  # Naming the system's own folder would put it before the standard library's.
  set(includes "$<FILTER:$<TARGET_PROPERTY:weft,INCLUDE_DIRECTORIES>,EXCLUDE,^/usr/include$>")
  add_custom_command(OUTPUT ${name}.o DEPENDS ${source} DEPFILE ${name}.d COMMAND_EXPAND_LISTS VERBATIM
    COMMAND ${compiler} -std=c++20 -fPIC ${openmp} ${ARGN}
            "-isystem$<JOIN:${includes},;-isystem>" -MD -MF ${name}.d -c ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${name}.o)
endfunction()

function(add_flags_test name)
  add_executable(flags_${name} ${ARGN} $<TARGET_OBJECTS:weft_test_main>)
  target_link_libraries(flags_${name} PRIVATE weft::weft GTest::gmock)
  weft_enable_warnings(flags_${name})
  build_with_slow_tests(flags_${name})
  add_test(NAME flags.${name} COMMAND flags_${name})
  set_tests_properties(flags.${name} PROPERTIES LABELS slow)
endfunction()

add_library(flags_checks OBJECT EXCLUDE_FROM_ALL maths_test.cpp)
target_link_libraries(flags_checks PRIVATE GTest::gmock)
target_compile_features(flags_checks PRIVATE cxx_std_20)
weft_enable_warnings(flags_checks)

function(check_maths name compiler)
  if(compiler)
    compile_as_user(${name} programs.cpp ${compiler} ${ARGN})
    add_flags_test(${name} ${name}.o $<TARGET_OBJECTS:flags_checks>)
  endif()
endfunction()

# Each kind of flag meets both compilers, and each compiler both the oldest vector instructions and this processor's.
check_maths(gcc_fast "${WEFT_GXX}" -O2 -ffast-math -march=native)
check_maths(gcc_unsafe "${WEFT_GXX}" -O2 -funsafe-math-optimizations -ffp-contract=fast -march=x86-64)
check_maths(clang_fast "${WEFT_CLANGXX}" -Ofast -march=x86-64)
check_maths(clang_unsafe "${WEFT_CLANGXX}" -O2 -funsafe-math-optimizations -ffp-contract=fast -march=native)

compile_as_user(any one_processor.cpp ${CMAKE_CXX_COMPILER} -O0 -march=x86-64 -DWEFT_TEST_NAME=for_any_processor)
compile_as_user(this one_processor.cpp ${CMAKE_CXX_COMPILER} -O0 -march=native -DWEFT_TEST_NAME=for_this_processor)
add_flags_test(two_processors two_processors_test.cpp this.o any.o)

# Nothing builds this. It shows those two files to clang-tidy.
add_library(flags_sources OBJECT EXCLUDE_FROM_ALL programs.cpp one_processor.cpp)
target_link_libraries(flags_sources PRIVATE weft::weft)
target_compile_definitions(flags_sources PRIVATE WEFT_TEST_NAME=for_any_processor)
