module default_space
  use, intrinsic :: iso_c_binding
  implicit none

  interface
    type(c_ptr) function upload(values, count) bind(c)
      import
      real(c_double), intent(in) :: values(*)
      integer(c_size_t), value :: count
    end function

    subroutine download(values, copy, count) bind(c)
      import
      real(c_double), intent(out) :: values(*)
      type(c_ptr), value :: copy
      integer(c_size_t), value :: count
    end subroutine
  end interface

end module
