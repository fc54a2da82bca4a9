program fortran_test
  use, intrinsic :: iso_c_binding
  use default_space
  use weft
  use kernels
  implicit none

  real(c_double) :: x(13, 5), y(13, 5), expected(13, 5)
  character(200) :: message = ""
  integer :: i, j, stat

  x = reshape([((mod(7 * i + 3 * j * j, 11) / 4d0, i = 0, 12), j = 0, 4)], shape(x))
  if (command_argument_count() > 0) then
    call standardise(y(:3, :), x, 1d-5)
    stop
  end if
  open (10, file="standardised.bin", access="stream", status="old")
  read (10) (expected(i, :), i = 1, 13)

  call weft_initialize()
  call standardise(y, x, 1d-5, stat=stat, errmsg=message)
  call check(stat == weft_success .and. message == "" .and. same(y, expected), "whole arrays")
  call sections()
  call by_address()
  call other_types()
  call bad_arguments()
  call weft_release_pool()
  call weft_finalize()
  call standardise(y, x, 1d-5, stat=stat, errmsg=message)
  call check(stat == weft_error .and. index(message, "finalized") > 0, "after the end")

contains

  subroutine check(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (.not. holds) error stop "failed: " // what // "; " // trim(message)
  end subroutine

  logical function same(a, b)
    real(c_double), intent(in) :: a(:, :), b(:, :)
    same = all(abs(a - b) <= 0)
  end function

  subroutine sections()
    real(c_double) :: halo(-1:15, 0:10), none(0, 5)
    y = 7
    call standardise(y(2:12, :), x(2:12, :), 1d-5)
    call check(same(y(2:12, :), expected(2:12, :)) .and. all(y(1:13:12, :) > 6), "an interior")
    halo = 7
    call standardise(halo(13:1:-1, 1:9:2), x, 1d-5)
    call check(same(halo(13:1:-1, 1:9:2), expected) .and. count(halo > 6) == size(halo) - 65, "steps")
    call standardise(none, x(9:2, :), 1d-5)

    ! A copy would hide from weft that the two results are one.
    call slopes(y(1, 1), y(1, :), y(2, 1), x(1, :), 1d0, x, stat=stat)
    call check(stat == weft_overlap_error, "sections are not copied")
  end subroutine

  subroutine by_address()
    real(c_double), pointer :: there(:, :)
    real(c_double) :: value, db
    type(c_ptr) :: address
    address = upload(x, 65_c_size_t)
    call c_f_pointer(address, there, [13, 5])
    call slopes(value, there(13, :), db, there(1, :), 1d0, there(2:12, :))
    call check(abs(value - sum((matmul(x(2:12, :), x(1, :)) + 1)**2)) <= 0, "a number for the host")
    call standardise(there(2:12, :), there(2:12, :), 1d-5)
    call download(y, address, 65_c_size_t)
    call check(same(y(2:12, :), expected(2:12, :)) .and. same(y(:1, :), x(:1, :)), "the default space")
  end subroutine

  subroutine other_types()
    complex(c_double_complex) :: turned(2)
    logical(c_bool) :: flags(2)
    real(c_float) :: picked(2)
    call step(turned, flags, [(1d0, 2d0), (0d0, 0d0)], (0d0, 1d0), -3_c_int8_t, .true._c_bool)
    call check(all(abs(turned - [(-5, 1), (-3, 0)]) <= 0) .and. flags(1) .and. .not. flags(2), "complex and logical")
    call pick(picked, [10., 20., 30.], [2_c_int64_t, 0_c_int64_t])
    call check(all(nint(picked) == [30, 10]), "indices count from 0")
    call pick(picked, [10., 20., 30.], [1_c_int64_t, 3_c_int64_t], stat, message)
    call check(stat == weft_range_error .and. all(nint(picked) == [30, 10]), "a bad index")
  end subroutine

  subroutine bad_arguments()
    character(11) :: short
    y = 7
    call standardise(y(:, :4), x, 1d-5, stat=stat, errmsg=message)
    call check(stat == weft_shape_error .and. index(message, "'y' of shape (13, 4)") > 0 .and. all(y > 6), "a shape")
    call standardise(y(:, :4), x, 1d-5, stat=stat, errmsg=short)
    call check(short == "standardise", "a short message")
  end subroutine

end program
