# Writes the C header and the functions behind it. Their symbols carry the library's name, so that a program may be
# called as something in the C library is, such as `step`.
set(language C)
include(${CMAKE_CURRENT_LIST_DIR}/exports.cmake)

foreach(line IN LISTS exports)
  read_export(${line})
  set(declared "")
  set(passed "")
  set(tensors "")
  set(numbers "")
  set(comment "")
  set(position 0)
  foreach(parameter IN LISTS parameters)
    read_parameter(${parameter})
    string(APPEND comment " * ${name}: ${shape}\n")
    list(APPEND passed ${name})
    if(rank STREQUAL "number")
      number_type(c_type)
      set(address &${name})
      if(type MATCHES "^complex")
        list(APPEND declared "const ${c_type} ${name}[2]")
        set(address ${name})
      else()
        list(APPEND declared "${c_type} ${name}")
      endif()
      string(APPEND numbers "  const DLTensor weft_${position} = ::weft::detail::bindings::number_at(${address}, weft_program->parameters[${position}]);\n")
      list(APPEND tensors &weft_${position})
    else()
      if(role STREQUAL "result")
        list(APPEND declared "DLTensor* ${name}")
      else()
        list(APPEND declared "const DLTensor* ${name}")
      endif()
      list(APPEND tensors ${name})
    endif()
    math(EXPR position "${position} + 1")
  endforeach()
  set(handle nullptr)
  if(is_distributed)
    list(APPEND declared "MPI_Comm comm")
    list(APPEND passed comm)
    set(handle &weft_handle)
    string(APPEND numbers "  int weft_started = 0, weft_ended = 0;\n  MPI_Initialized(&weft_started);\n  MPI_Finalized(&weft_ended);\n"
                          "  const int weft_handle = weft_started != 0 && weft_ended == 0 ? MPI_Comm_c2f(comm) : 0;\n")
    set(mpi "#include <mpi.h>\n")
  endif()
  foreach(list declared passed tensors)
    list(JOIN ${list} ", " ${list})
  endforeach()
  string(APPEND header "/**\n${comment} */\nint ${library}_${program}(${declared});\n"
         "static inline int ${program}(${declared}) {\n  return ${library}_${program}(${passed});\n}\n\n")
  string(APPEND source "const WeftProgram* ${symbol}();\n\nint ${library}_${program}(${declared}) {\n"
         "  const WeftProgram* const weft_program = ${symbol}();\n${numbers}"
         "  const DLTensor* const weft_tensors[] = {${tensors}};\n  return weft_call(weft_program, weft_tensors, ${handle});\n}\n\n")
endforeach()

file(WRITE ${folder}/${library}.h "/* ${notice} Each function returns a WeftStatus. */
#ifndef WEFT_BINDINGS_OF_${library}
#define WEFT_BINDINGS_OF_${library}

#include <weft/bindings/weft.h>

${mpi}#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern \"C\" {
#endif

${header}#ifdef __cplusplus
}
#endif

#endif
")
file(WRITE ${folder}/${library}_c.cpp "// ${notice}
#include <weft/bindings/detail/program.hpp>

${mpi}#include <stdint.h>

extern \"C\" {

${source}}
")
