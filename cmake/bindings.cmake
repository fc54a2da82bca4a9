# weft_add_bindings(NAME SOURCES file... LANGUAGES [C] [Fortran] [Python] [MPI])
#
# Compiles the WEFT_EXPORT lines of the sources, as the object library NAME_programs. For C and Fortran it makes the
# library NAME, with NAME.h and the module NAME. For Python it makes NAME_python, which is imported as NAME.
# The parts that all bindings share are compiled here too, since they depend on the user's DLPack, Fortran and Python.

function(_weft_shared_part target)
  get_property(headers GLOBAL PROPERTY WEFT_INCLUDE_DIRECTORY)
  list(TRANSFORM ARGN PREPEND ${headers}/weft/bindings/)
  add_library(${target} ${ARGN})
  target_compile_features(${target} PRIVATE cxx_std_20)
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON UNITY_BUILD OFF)
endfunction()

function(_weft_need_c)
  if(TARGET weft_c)
    return()
  endif()
  find_path(WEFT_DLPACK_INCLUDE_DIR dlpack/dlpack.h DOC "The folder that holds dlpack/dlpack.h")
  if(NOT WEFT_DLPACK_INCLUDE_DIR)
    message(FATAL_ERROR "weft_add_bindings needs dlpack/dlpack.h, from Debian's libdlpack-dev or DLPack's sources. "
                        "Put its prefix on CMAKE_PREFIX_PATH, or set WEFT_DLPACK_INCLUDE_DIR.")
  endif()
  get_property(headers GLOBAL PROPERTY WEFT_INCLUDE_DIRECTORY)
  _weft_shared_part(weft_c detail/call.cpp detail/tensors.cpp detail/weft.cpp)
  set_target_properties(weft_c PROPERTIES UNITY_BUILD ON)  # It parses Kokkos once.
  target_include_directories(weft_c PUBLIC ${headers})
  target_include_directories(weft_c SYSTEM PUBLIC ${WEFT_DLPACK_INCLUDE_DIR})
  target_link_libraries(weft_c PRIVATE weft::weft)
endfunction()

function(_weft_need_fortran)
  if(TARGET weft_fortran)
    return()
  elseif(NOT CMAKE_Fortran_COMPILER_LOADED)
    message(FATAL_ERROR "weft_add_bindings: for Fortran, name that language in project() or enable_language()")
  endif()
  # Each compiler has descriptors of its own, and keeps their header beside others that C++ must not see.
  get_filename_component(programs ${CMAKE_Fortran_COMPILER} DIRECTORY)
  find_file(WEFT_FORTRAN_BINDING_HEADER ISO_Fortran_binding.h NO_DEFAULT_PATH PATH_SUFFIXES include include/flang ../include
            PATHS ${CMAKE_Fortran_IMPLICIT_INCLUDE_DIRECTORIES} ${programs}/.. ${CMAKE_Fortran_IMPLICIT_LINK_DIRECTORIES})
  if(NOT WEFT_FORTRAN_BINDING_HEADER)
    message(FATAL_ERROR "weft_add_bindings: set WEFT_FORTRAN_BINDING_HEADER to the ISO_Fortran_binding.h of ${CMAKE_Fortran_COMPILER}")
  endif()
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/generated/weft_fortran)
  configure_file(${WEFT_FORTRAN_BINDING_HEADER} ${folder}/descriptors/ISO_Fortran_binding.h COPYONLY)
  _weft_shared_part(weft_fortran fortran/descriptors.cpp fortran/weft.f90)
  set_target_properties(weft_fortran PROPERTIES Fortran_MODULE_DIRECTORY ${folder})
  target_include_directories(weft_fortran PUBLIC ${folder})
  target_include_directories(weft_fortran SYSTEM PRIVATE ${folder}/descriptors)
  target_link_libraries(weft_fortran PUBLIC weft_c)
endfunction()

# A macro, since nanobind reads the variables of find_package(Python).
macro(_weft_need_python)
  find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
  execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_folder
                  OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  find_package(nanobind CONFIG REQUIRED HINTS ${nanobind_folder})
endmacro()

function(weft_add_bindings name)
  cmake_parse_arguments(PARSE_ARGV 1 given "MPI" "" "SOURCES;LANGUAGES")
  set(unknown ${given_LANGUAGES} ${given_UNPARSED_ARGUMENTS})
  list(REMOVE_ITEM unknown C Fortran Python)
  if(unknown OR NOT given_SOURCES OR NOT given_LANGUAGES)
    message(FATAL_ERROR "weft_add_bindings takes a name, SOURCES, LANGUAGES among C, Fortran and Python, and perhaps MPI; it got: ${ARGV}")
  elseif(NOT name MATCHES "^[A-Za-z][A-Za-z0-9_]*$" OR name STREQUAL "weft")
    message(FATAL_ERROR "weft_add_bindings: '${name}' cannot name a module; use letters, digits and underscores, and not 'weft'")
  elseif(given_MPI AND NOT TARGET weft::mpi)
    message(FATAL_ERROR "weft_add_bindings: MPI needs weft::mpi, as from find_package(weft COMPONENTS mpi)")
  endif()
  _weft_need_c()

  set(programs ${name}_programs)
  add_library(${programs} OBJECT ${given_SOURCES})
  target_link_libraries(${programs} PRIVATE weft_c $<IF:$<BOOL:${given_MPI}>,weft::mpi,weft::weft>)
  target_compile_definitions(${programs} PRIVATE WEFT_BINDINGS=${name})
  # The signatures are read from the object files, which must so hold data and not a compiler's own form.
  set_target_properties(${programs} PROPERTIES POSITION_INDEPENDENT_CODE ON INTERPROCEDURAL_OPTIMIZATION OFF
                                               OPTIMIZE_DEPENDENCIES ON)
  target_compile_options(${programs} PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang,IntelLLVM>:-fno-lto>)

  set(folder ${CMAKE_CURRENT_BINARY_DIR}/generated/${name})
  set(of_C ${folder}/${name}.h ${folder}/${name}_c.cpp)
  set(of_Fortran ${folder}/${name}.f90)
  set(of_Python ${folder}/${name}_python.cpp ${folder}/${name}.pyi)
  file(MAKE_DIRECTORY ${folder})
  foreach(language IN LISTS given_LANGUAGES)
    string(TOLOWER ${language} script)
    set(scripts ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/bindings)
    add_custom_command(OUTPUT ${of_${language}} COMMENT "Writing the ${language} bindings of ${name}" VERBATIM
                       COMMAND ${CMAKE_COMMAND} -Dlibrary=${name} -Dfolder=${folder}
                               "-Dobjects=$<TARGET_OBJECTS:${programs}>" -P ${scripts}/${script}.cmake
                       DEPENDS ${programs} $<TARGET_OBJECTS:${programs}> ${scripts}/${script}.cmake ${scripts}/exports.cmake)
  endforeach()

  if("C" IN_LIST given_LANGUAGES OR "Fortran" IN_LIST given_LANGUAGES)
    add_library(${name})
    target_link_libraries(${name} PUBLIC weft_c PRIVATE ${programs})
    target_include_directories(${name} PUBLIC ${folder})
    target_compile_features(${name} PRIVATE cxx_std_20)
    set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON Fortran_MODULE_DIRECTORY ${folder} UNITY_BUILD OFF)
  endif()
  if("C" IN_LIST given_LANGUAGES)
    target_sources(${name} PRIVATE ${of_C})
    add_custom_target(${name}_header DEPENDS ${of_C})  # for tools that read the callers without a whole build
    add_dependencies(${name} ${name}_header)
    if(given_MPI)
      target_link_libraries(${name} PUBLIC MPI::MPI_CXX)
    endif()
  endif()
  if("Fortran" IN_LIST given_LANGUAGES)
    _weft_need_fortran()
    target_sources(${name} PRIVATE ${of_Fortran})
    target_link_libraries(${name} PUBLIC weft_fortran)
  endif()

  if("Python" IN_LIST given_LANGUAGES)
    _weft_need_python()
    get_property(headers GLOBAL PROPERTY WEFT_INCLUDE_DIRECTORY)
    set(module ${name}_python)
    nanobind_add_module(${module} NB_SUPPRESS_WARNINGS NOMINSIZE ${of_Python} ${headers}/weft/bindings/python/arrays.cpp
                        ${headers}/weft/bindings/python/call.cpp)
    target_link_libraries(${module} PRIVATE ${programs} weft_c)
    target_compile_features(${module} PRIVATE cxx_std_20)
    set_target_properties(${module} PROPERTIES OUTPUT_NAME ${name} WEFT_STUB ${folder}/${name}.pyi UNITY_BUILD OFF)
    # Another module may have a static Kokkos of its own. If the two shared some of its symbols, neither would work.
    target_link_options(${module} PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--version-script=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/bindings/module.map>)
    add_custom_command(TARGET ${module} POST_BUILD COMMAND ${CMAKE_COMMAND} -E copy ${folder}/${name}.pyi $<TARGET_FILE_DIR:${module}>)
  endif()
endfunction()
