!> What all Fortran bindings share. A generated module's subroutines use the rest of it.
module weft
  use, intrinsic :: iso_c_binding, only: c_char, c_f_pointer, c_int, c_int64_t, c_intptr_t, c_ptr, c_size_t
  implicit none
  private
  public :: weft_initialize, weft_finalize, weft_release_pool, weft_set_stream
  public :: weft_argument, weft_describe, weft_run

  !> The values of `stat`, as in weft.h.
  integer, parameter, public :: weft_success = 0, weft_error = 1, weft_type_error = 2, weft_shape_error = 3, &
    weft_range_error = 4, weft_overlap_error = 5, weft_memory_error = 6, weft_device_error = 7

  type, bind(c) :: weft_argument
    private
    type(c_ptr) :: address
    integer(c_int64_t) :: extents(6), bytes_apart(6)
  end type

  interface
    !> Queues this thread's later calls on that stream, without waiting for them. With 0, as at the start, each call on
    !> a GPU has finished when it returns.
    subroutine weft_set_stream(stream) bind(c, name="weft_set_stream")
      import :: c_intptr_t
      integer(c_intptr_t), value :: stream
    end subroutine

    subroutine weft_describe(array, argument) bind(c, name="weft_fortran_describe")
      import :: weft_argument
      type(*), target :: array(..)
      type(weft_argument), intent(out) :: argument
    end subroutine

    integer(c_int) function call_program(exported, arguments, comm) bind(c, name="weft_fortran_call")
      import :: c_int, c_ptr, weft_argument
      type(c_ptr), value :: exported
      type(weft_argument), intent(inout) :: arguments(*)
      integer(c_int), intent(in), optional :: comm
    end function

    integer(c_int) function start() bind(c, name="weft_initialize")
      import :: c_int
    end function

    integer(c_int) function finish() bind(c, name="weft_finalize")
      import :: c_int
    end function

    integer(c_int) function release() bind(c, name="weft_release_pool")
      import :: c_int
    end function

    type(c_ptr) function last_error() bind(c, name="weft_last_error")
      import :: c_ptr
    end function

    integer(c_size_t) function strlen(text) bind(c, name="strlen")
      import :: c_ptr, c_size_t
      type(c_ptr), value :: text
    end function
  end interface

contains

  !> Starts Kokkos, unless it is running. The first call of a program does the same.
  subroutine weft_initialize(stat, errmsg)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(start(), stat, errmsg)
  end subroutine

  !> Ends Kokkos if weft started it, as the end of the process otherwise does.
  subroutine weft_finalize(stat, errmsg)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(finish(), stat, errmsg)
  end subroutine

  !> Gives the idle memory of weft's pools back to the system.
  subroutine weft_release_pool(stat, errmsg)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    call report(release(), stat, errmsg)
  end subroutine

  subroutine weft_run(exported, arguments, stat, errmsg, comm)
    type(c_ptr), intent(in) :: exported
    type(weft_argument), intent(inout) :: arguments(*)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer, intent(in), optional :: comm
    if (present(comm)) then
      call report(call_program(exported, arguments, int(comm, c_int)), stat, errmsg)
    else
      call report(call_program(exported, arguments), stat, errmsg)
    end if
  end subroutine

  !> As `allocate` does, it leaves `errmsg` alone on success, and stops on a failure unless there is a `stat`.
  subroutine report(status, stat, errmsg)
    integer(c_int), intent(in) :: status
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(kind=c_char), pointer :: letters(:)
    character(:), allocatable :: message
    if (present(stat)) stat = status
    if (status == weft_success) return
    call c_f_pointer(last_error(), letters, [strlen(last_error())])
    message = transfer(letters, repeat(" ", size(letters)))
    if (.not. present(stat)) error stop message
    if (present(errmsg)) errmsg = message
  end subroutine

end module
