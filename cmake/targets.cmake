# Settings for weft's own targets. They are private, so none reaches a consumer.

function(weft_enable_warnings target)
  # Clang's -Wconversion, unlike GCC's, would also report every signed index into a standard container.
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wconversion $<$<COMPILE_LANGUAGE:C,CXX>:-Wno-sign-conversion>)
  # GCC 12 sees overlapping copies that are not there in `"text" + std::string(...)`.
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION MATCHES "^12\\.")
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-Wno-restrict>)
  endif()
  # icpx warns of every literal such as 0.5 in a float, for the sake of GPUs without doubles, which weft cannot use.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:IntelLLVM>:-Wno-sycl-implicit-float-size-conversion>)
  # Their device passes take long double for double, also in host code.
  if(weft_gpu MATCHES "HIP|SYCL")
    target_compile_options(${target} PRIVATE -Wno-implicit-int-float-conversion)
  endif()
  # hipcc reports each loop that it was asked to unroll and did not, as happens with complex functions.
  if(weft_gpu STREQUAL "HIP")
    target_compile_options(${target} PRIVATE -Wno-pass-failed)
  endif()
  if(WEFT_WARNINGS_AS_ERRORS)
    target_compile_options(${target} PRIVATE -Werror)
  endif()
endfunction()

# Adds sources that are compiled as one file under CMAKE_UNITY_BUILD, which the presets set: parsing Kokkos costs more
# than most of them do. So names with internal linkage must be unique in a group.
function(weft_add_group target group)
  target_sources(${target} PRIVATE ${ARGN})
  set_source_files_properties(${ARGN} PROPERTIES UNITY_GROUP ${group})
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
endfunction()

# The same for sources that spend their time on their own kernels. A GPU's compiler is so slow on those that it gains more from
# compiling them side by side.
function(weft_add_kernel_group target group)
  weft_add_group(${target} ${group} ${ARGN})
  if(weft_gpu)
    set_source_files_properties(${ARGN} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  endif()
endfunction()

# An installed shared library finds its neighbours wherever the prefix is moved to, and Kokkos where it was.
function(weft_set_library_properties target)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON INSTALL_RPATH_USE_LINK_PATH ON
                        VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
  set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH "$ORIGIN")
endfunction()
