! On three ranks, of which the first has no rows.
program ranks_test
  use default_space
  use mpi_f08
  use weft
  use kernels
  implicit none

  double precision :: x(5, 2), y(5, 2), total
  integer, parameter :: starts(0:3) = [1, 1, 3, 6]
  integer :: rank, first, last, stat, i
  character(200) :: message
  type(MPI_Comm) :: comm
  type(c_ptr) :: address
  double precision, pointer :: there(:, :)

  call MPI_Init()
  call MPI_Comm_dup(MPI_COMM_WORLD, comm)
  call MPI_Comm_rank(comm, rank)
  first = starts(rank)
  last = starts(rank + 1) - 1
  x = reshape([(dble(i), i = 1, 10)], shape(x))

  y = 0
  call centre(y(first:last, :), total, x(first:last, :), comm%MPI_VAL)
  if (nint(total) /= 55 .or. any(nint(y(first:last, 2)) /= [(i - 3, i = first, last)])) error stop "all ranks"

  ! Nothing tells the rank without rows that the others run on a GPU.
  address = upload(x, 10_c_size_t)
  call c_f_pointer(address, there, shape(x))
  call centre(there(first:last, :), total, there(first:last, :), comm%MPI_VAL)
  call download(y, address, 10_c_size_t)
  if (nint(total) /= 55 .or. any(nint(y(first:last, 1)) /= [(i - 3, i = first, last)])) error stop "the default space"

  call centre(y(first:last, :merge(1, 2, rank == 2)), total, x(first:last, :), comm%MPI_VAL, stat, message)
  if (stat /= weft_shape_error .or. index(message, "(3, 1)") == 0) error stop "one rank's error"

  call centre(y, total, x, comm=12345, stat=stat, errmsg=message)
  if (stat /= weft_error .or. index(message, "12345 is no communicator") == 0) error stop "a bad handle"

  call centre(y, total, x)
  if (nint(total) /= 55) error stop "one process"
  call weft_finalize()
  call MPI_Finalize()
end program
