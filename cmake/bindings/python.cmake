# Writes the nanobind module and its type stub.
set(language Python)
include(${CMAKE_CURRENT_LIST_DIR}/exports.cmake)

# Those of Python's keywords that C++ allows as names. They get an underscore after them.
set(keywords "^(False|None|True|as|assert|async|await|def|del|elif|except|finally|from|global|import|in|is|lambda|nonlocal|pass|raise|with|yield)$")

foreach(line IN LISTS exports)
  string(REPLACE " result:out:" " result:result:" line ${line})  # Results have no names of their own here.
  read_export(${line} out)
  string(REGEX REPLACE "${keywords}" "\\1_" function ${program})
  foreach(list declared passed named hinted results outs)
    set(${list} "")
  endforeach()
  set(doc "")
  set(array "_Array")  # The first array's library is that of the results.
  set(position 0)
  foreach(parameter IN LISTS parameters)
    read_parameter(${parameter})
    string(REGEX REPLACE "${keywords}" "\\1_" name ${name})
    string(APPEND doc "\\n${name}: ${shape}")
    if(role STREQUAL "result")
      list(APPEND results _Array)
      continue()
    elseif(rank STREQUAL "number")
      number_type(cxx_type)
      string(REGEX REPLACE "^u?([a-z]+)[0-9]*$" "\\1" hint ${type})
      if(hint STREQUAL "complex")
        set(cxx_type "std::complex<${cxx_type}>")
      endif()
      set(conversion ", to_number<${cxx_type}>")
    else()
      set(conversion "")
      set(hint ${array})
      set(array "SupportsDLPack")
    endif()
    math(EXPR position "${position} + 1")
    list(APPEND declared "nb::handle a${position}")
    list(APPEND named "nb::arg(\"${name}\").none()")
    list(APPEND passed "{a${position}${conversion}}")
    list(APPEND hinted "${name}: ${hint}")
  endforeach()
  foreach(list declared passed named hinted results)
    list(JOIN ${list} ", " ${list})
  endforeach()
  if(results MATCHES ",")
    set(results "tuple[${results}]")
  endif()
  set(options "nb::handle out")
  set(named "${named}, nb::kw_only(), nb::arg(\"out\") = nb::none()")
  set(hinted "${hinted}, *, out: ${results} | None = None")
  set(comm "nb::none()")
  if(is_distributed)
    set(comm comm)
    string(APPEND options ", nb::handle comm")
    string(APPEND named ", nb::arg(\"comm\") = nb::none()")
    string(APPEND hinted ", comm: Communicator | None = None")
  endif()
  set(signature "def ${function}(${hinted}) -> ${results}")
  string(SUBSTRING "${doc}" 2 -1 doc)
  string(APPEND declarations "extern \"C\" const WeftProgram* ${symbol}();\n")
  string(APPEND definitions "  bound.def(
      \"${function}\",
      [](${declared}, ${options}) { return call(*${symbol}(), {${passed}}, out, ${comm}); },
      ${named},
      nb::sig(\"${signature}\"),
      \"${doc}\");\n")
  string(REPLACE "\\n" "\n    " doc "${doc}")
  string(APPEND stubs "\n${signature}:\n    \"\"\"\n    ${doc}\n    \"\"\"\n")
endforeach()

file(WRITE ${folder}/${library}_python.cpp "// ${notice}
#include <weft/bindings/python/call.hpp>

${declarations}
namespace nb = nanobind;
using weft::detail::bindings::python::call, weft::detail::bindings::python::to_number;

NB_MODULE(${library}, bound) {
  bound.def(\"weft_release_pool\", weft::detail::bindings::python::release_pool);
${definitions}}
")
file(WRITE ${folder}/${library}.pyi "# ${notice}
from typing import Any, Protocol, TypeVar, type_check_only

@type_check_only
class SupportsDLPack(Protocol):
    def __dlpack__(self, *arguments: Any, **options: Any) -> Any: ...

@type_check_only
class Communicator(Protocol):
    def py2f(self) -> int: ...

_Array = TypeVar(\"_Array\", bound=SupportsDLPack)

def weft_release_pool() -> None: ...
${stubs}")
