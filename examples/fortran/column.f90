! The driver of ../column.cpp, in Fortran: column [COLUMNS [LEVELS [STEPS]]]
program column
  use weft
  use kernels
  implicit none

  double precision, parameter :: temperatures(*) = [240, 260, 275, 290, 310]
  double precision, parameter :: diffusivities(*) = [0.5d0, 1d0, 4d0, 9d0, 12d0]
  double precision, allocatable, target :: field(:, :)
  double precision, allocatable :: before(:, :)
  double precision, pointer :: T(:, :)
  double precision :: heat, average, contrast
  integer :: columns, levels, steps, done

  columns = argument(1, 1000)
  levels = argument(2, 72)
  steps = argument(3, 100)

  ! The model's field has a halo of one column on each side. weft works on the interior, in place.
  allocate (field(0:columns + 1, levels), source=0d0)
  T => field(1:columns, :)

  call weft_initialize()
  call set_start(T, T)
  call summarise(heat, contrast, T)
  before = T
  do done = 1, steps
    call mix(T, T, temperatures, diffusivities, 1d0)
    if (done == 1 .and. levels > 1) call fit(before, T)
  end do
  call summarise(average, contrast, T)
  call weft_finalize()

  print "(a, f0.9, a, f0.9, a)", "mean ", average, " K  greatest contrast ", contrast, " K"
  if (.not. abs(average - heat) <= 1d-11 * steps) error stop "heat was lost"

contains

  !> Finds the scale of the diffusivities that led from one state to the other, by Newton's method.
  subroutine fit(first, second)
    double precision, intent(in) :: first(:, :), second(:, :)
    double precision :: scale, misfit, slope
    integer :: iteration
    scale = 0.1d0
    do iteration = 0, 49
      call misfit_and_slope(misfit, slope, scale, first, temperatures, diffusivities, second)
      if (misfit < 1d-22) then
        print "(a, f11.9, a, i0, a)", "fitted scale ", scale, " in ", iteration, " iterations"
        return
      end if
      scale = scale - 2 * misfit / slope
    end do
    error stop "the fit did not converge"
  end subroutine

  integer function argument(position, usual)
    integer, intent(in) :: position, usual
    character(32) :: text
    integer :: status
    argument = usual
    if (position > command_argument_count()) return
    call get_command_argument(position, text)
    read (text, "(i32)", iostat=status) argument
    if (status /= 0 .or. argument < 1) error stop "usage: column [COLUMNS [LEVELS [STEPS]]], all positive integers"
  end function

end program
