# Writes the Fortran module. Its lines are short, since a compiler may stop at 132 characters.
set(language Fortran)
set(ignores_case TRUE)
include(${CMAKE_CURRENT_LIST_DIR}/exports.cmake)

set(of_bool "logical(c_bool)")
foreach(bits 8 16 32 64)
  set(of_int${bits} "integer(c_int${bits}_t)")
endforeach()
set(of_float32 "real(c_float)")
set(of_float64 "real(c_double)")
set(of_complex64 "complex(c_float_complex)")
set(of_complex128 "complex(c_double_complex)")

string(TOLOWER ${library} module)
foreach(line IN LISTS exports)
  string(REGEX MATCH "^[^ ]+" program ${line})
  if(line MATCHES ":(uint[0-9]+|b?float16):[^ :]+( |$)")
    message(NOTICE "The Fortran module ${library} lacks ${program}, since Fortran has no ${CMAKE_MATCH_1}")
    continue()
  endif()
  string(TOLOWER ${program} lowered)
  if(lowered STREQUAL module)
    message(FATAL_ERROR "WEFT_EXPORT(${program}): in Fortran, a subroutine cannot have the name of its module")
  endif()
  read_export(${line} ${lowered} stat errmsg)
  set(dummies "")
  set(declarations "")
  set(descriptions "")
  set(count 0)
  foreach(parameter IN LISTS parameters)
    read_parameter(${parameter})
    math(EXPR count "${count} + 1")
    set(intent in)
    if(role STREQUAL "result")
      set(intent inout)  # It may be an argument too, and a failed call leaves it as it was.
    endif()
    set(axes "")
    if(rank GREATER 0)
      string(REPEAT ":, " ${rank} axes)
      string(REGEX REPLACE "(.*), $" "(\\1)" axes "${axes}")
    endif()
    string(APPEND dummies "      ${name}, &\n")
    string(APPEND declarations "    ${of_${type}}, intent(${intent}), target :: ${name}${axes}\n")
    string(APPEND descriptions "    call weft_describe(${name}, weft_arguments(${count}))\n")
  endforeach()
  set(comm "")
  if(is_distributed)
    set(comm ", comm")
    string(APPEND dummies "      comm, &\n")
    string(APPEND declarations "    integer, intent(in), optional :: comm\n")
  endif()
  string(APPEND public "  public :: ${program}\n")
  string(APPEND subroutines "  subroutine ${program}( &\n${dummies}      stat, errmsg)
${declarations}    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(weft_argument) :: weft_arguments(${count})
    interface
      type(c_ptr) function weft_export_${program}() &
          bind(c, name=\"${symbol}\")
        import :: c_ptr
      end function
    end interface
${descriptions}    call weft_run(weft_export_${program}(), weft_arguments, stat, errmsg${comm})
  end subroutine

")
endforeach()

file(WRITE ${folder}/${library}.f90 "! ${notice}
module ${library}
  use, intrinsic :: iso_c_binding
  use weft, only: weft_argument, weft_describe, weft_run
  implicit none
  private
${public}
contains

${subroutines}end module
")
