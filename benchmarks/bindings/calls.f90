subroutine call_from_fortran(y, x) bind(c)
  use, intrinsic :: iso_c_binding, only: c_double
  use timed
  implicit none
  real(c_double) :: y(4, 4), x(4, 4)
  call scaled(y, x, 2d0)
end subroutine
