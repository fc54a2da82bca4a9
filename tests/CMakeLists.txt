find_package(GTest REQUIRED)

# The references need IEEE arithmetic, and complex functions that treat NaN as C17 does. icpx has neither by default.
if(CMAKE_CXX_COMPILER_ID STREQUAL IntelLLVM)
  add_compile_options(-fp-model=precise -no-intel-lib=libimf)
  add_link_options(-no-intel-lib=libimf)
endif()

# `tools/test` leaves out the tests with the label `slow`, and the programs that only they need. `.ci/run` has them too.
add_custom_target(slow_tests)
function(build_with_slow_tests target)
  set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
  add_dependencies(slow_tests ${target})
endfunction()

add_library(weft_test_support OBJECT support/recorder.cpp support/reference.cpp)
target_include_directories(weft_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(weft_test_support PUBLIC weft::weft Kokkos::kokkoskernels GTest::gmock)
weft_enable_warnings(weft_test_support)

add_library(weft_test_main OBJECT support/main.cpp)
target_link_libraries(weft_test_main PRIVATE weft::weft GTest::gmock)
weft_enable_warnings(weft_test_main)

# One program for each layer. It runs twice: as it is, and with mirrors that are real second copies on any back end.
foreach(layer IN LISTS weft_layers)
  add_executable(${layer}_test $<TARGET_OBJECTS:weft_test_main>)
  target_link_libraries(${layer}_test PRIVATE weft_test_support)
  weft_enable_warnings(${layer}_test)
  add_test(NAME ${layer} COMMAND ${layer}_test)
  add_test(NAME ${layer}.separate_mirrors COMMAND ${layer}_test)
  set_tests_properties(${layer}.separate_mirrors PROPERTIES ENVIRONMENT WEFT_MIRROR=separate)
endforeach()

# These only call the library, so they need little optimisation. nvcc_wrapper warns of a second -O.
foreach(layer backends core io blas)
  file(GLOB sources CONFIGURE_DEPENDS ${layer}/*.cpp)
  weft_add_group(${layer}_test ${layer} ${sources})
  if(NOT weft_gpu)
    target_compile_options(${layer}_test PRIVATE -O1)
  endif()
endforeach()

target_compile_definitions(io_test PRIVATE WEFT_SAVED_FILES="${CMAKE_CURRENT_SOURCE_DIR}/io/saved")

# Two groups keep two cores busy. The test of names has using-directives, and so stands alone.
file(GLOB first_half CONFIGURE_DEPENDS ops/[a-h]*.cpp)
file(GLOB second_half CONFIGURE_DEPENDS ops/[i-z]*.cpp)
if(NOT weft_gpu)
  # A simulated GPU spends its time at barriers. Options of their own also take these out of their group.
  file(GLOB simulated ops/gpu_*.cpp)
  set_source_files_properties(${simulated} PROPERTIES COMPILE_OPTIONS -O0)
  target_sources(weft_test_support PRIVATE support/simulated_gpu.cpp)

  list(FILTER simulated EXCLUDE REGEX "gpu_(schedules|steps)_test")
  list(REMOVE_ITEM first_half ${simulated})
  add_executable(simulated_gpu_test ${simulated} ops/harness.cpp ops/random/evaluator.cpp $<TARGET_OBJECTS:weft_test_main>)
  target_link_libraries(simulated_gpu_test PRIVATE weft_test_support)
  weft_enable_warnings(simulated_gpu_test)
  build_with_slow_tests(simulated_gpu_test)
  add_test(NAME simulated_gpu COMMAND simulated_gpu_test)
  add_test(NAME simulated_gpu.warps_of_64 COMMAND simulated_gpu_test)
  add_test(NAME ops.warps_of_64 COMMAND ops_test --gtest_filter=Gpu*)
  set_tests_properties(simulated_gpu.warps_of_64 ops.warps_of_64 PROPERTIES ENVIRONMENT WEFT_TEST_WARPS_OF_64=1)
  set_property(TEST ops.separate_mirrors APPEND PROPERTY ENVIRONMENT GTEST_FILTER=-Gpu*)
  set_tests_properties(simulated_gpu simulated_gpu.warps_of_64 ops.warps_of_64 ops.separate_mirrors PROPERTIES LABELS slow)

  # These are many programs, each run on little data.
  set_source_files_properties(ops/cpu_random_test.cpp ops/axes_test.cpp PROPERTIES COMPILE_OPTIONS -O0)
endif()
target_sources(ops_test PRIVATE ops/random/evaluator.cpp)
weft_add_kernel_group(ops_test first_half ${first_half})
weft_add_kernel_group(ops_test second_half ${second_half})
set_source_files_properties(ops/names_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# There is room for the stacks of some of the threads. GPUs and the sanitizers need more address space to start.
if(NOT weft_gpu AND NOT CMAKE_CXX_FLAGS MATCHES "sanitize")
  add_test(NAME ops.too_few_threads
           COMMAND sh -c "ulimit -s 8192 && ulimit -v 2000000 && exec \"$0\" --gtest_filter=GpuSchedules.Softmax"
                   $<TARGET_FILE:ops_test>)
  set_tests_properties(ops.too_few_threads PROPERTIES ENVIRONMENT "OMP_NUM_THREADS=2;MALLOC_ARENA_MAX=1" TIMEOUT 120
                       PASS_REGULAR_EXPRESSION "exception with description \"Resource temporarily unavailable")
endif()

add_test(NAME core.bad_mirror_variable
         COMMAND core_test --gtest_also_run_disabled_tests --gtest_filter=*RefusesABadVariable)
set_tests_properties(core.bad_mirror_variable PROPERTIES ENVIRONMENT WEFT_MIRROR=both)

add_test(NAME blas.kokkos_kernels COMMAND blas_test)
set_tests_properties(blas.kokkos_kernels PROPERTIES ENVIRONMENT WEFT_BLAS=kokkos-kernels)
add_test(NAME blas.bad_variable COMMAND blas_test --gtest_also_run_disabled_tests --gtest_filter=*RefusesABadVariable)
set_tests_properties(blas.bad_variable PROPERTIES ENVIRONMENT WEFT_BLAS=cublas)

add_test(NAME stages COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/stages_test.sh ${PROJECT_SOURCE_DIR})

# Open MPI stays on this machine, in shared memory, and may run as root on fewer cores than ranks.
set(mpi_environment OMP_NUM_THREADS=1 OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_pml=ob1
    OMPI_MCA_btl=^tcp,openib,ofi,uct OMPI_MCA_btl_vader_single_copy_mechanism=none OMPI_MCA_plm=isolated
    OMPI_MCA_orte_execute_quiet=1 OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_mpi_yield_when_idle=1
    PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe)
set(launcher ${MPIEXEC_EXECUTABLE} ${MPIEXEC_PREFLAGS} ${MPIEXEC_NUMPROC_FLAG})

find_program(WEFT_PYTHON python3 HINTS ${PROJECT_SOURCE_DIR}/.deps/python/bin)
foreach(folder bindings derivatives docs flags misuse mpi netlib numpy package reproducible runtime)
  add_subdirectory(${folder})
endforeach()

if(WEFT_BUILD_EXAMPLES)
  foreach(example column heat kmeans mlogreg poisson ridge species)
    add_test(NAME examples.${example} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/examples/${example}_test.sh
                                              ${PROJECT_SOURCE_DIR}/examples/digits.csv $<TARGET_FILE:${example}>)
  endforeach()
endif()

# Building this target shows that each public header compiles alone.
add_library(headers_alone OBJECT EXCLUDE_FROM_ALL)
target_include_directories(headers_alone PRIVATE ${PROJECT_BINARY_DIR}/include)
target_compile_features(headers_alone PRIVATE cxx_std_20)
target_link_libraries(headers_alone PRIVATE Kokkos::kokkos)
set_target_properties(headers_alone PROPERTIES UNITY_BUILD OFF)
file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ../core/*.hpp ../io/*.hpp ../blas/*.hpp ../ops/*.hpp)
foreach(header IN LISTS headers)
  file(CONFIGURE OUTPUT headers/${header}.cpp CONTENT "#include <weft/${header}>\n")
  target_sources(headers_alone PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/headers/${header}.cpp)
endforeach()
