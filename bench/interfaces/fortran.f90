! Times one feature from Fortran. matrix.py runs it, with the words that native.cpp takes.
module densities
  use, intrinsic :: iso_fortran_env, only: real64
  implicit none
contains
  function gumbel(x) result(value)
    real(real64), intent(in) :: x
    real(real64) :: value
    value = -x - exp(-x)
  end function
end module

program fortran_bench
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use densities
  use drape
  implicit none
  character(200) :: kind, formula, word
  real(real64) :: low, high
  real(real64), allocatable :: x(:), rows(:, :), k(:), file(:, :)
  integer(int64) :: count, each, done, start, now, rate, last
  type(drape_sampler) :: sampler
  type(drape_table) :: table

  call get_command_argument(2, kind)
  call get_command_argument(3, formula)
  call get_command_argument(4, word); read (word, *) low
  call get_command_argument(5, word); read (word, *) high
  call get_command_argument(6, word); read (word, *) count
  each = min(count, 1000000_int64)
  allocate (x(each), rows(2, each), k(each))
  call random_number(k)
  k = 0.5d0 + 19.5d0*k

  select case (kind)
  case ('plain')
    call sampler%from_formula(trim(formula), low, high, proposal='uniform(-1,1)')
  case ('concave')
    call sampler%from_function(gumbel, low, high, is_log=.true., log_concave=.true.)
  case ('family')
    call sampler%from_formula(trim(formula), low, high, parameters=[drape_parameter('k', 0.5d0, 20)])
  case ('joint')
    call sampler%from_joint_formula(trim(formula), [drape_variable('x', low, high), drape_variable('y', low, high)])
  case ('table')
    call read_file('table.csv', 2, 1000)
    call table%from_points(file(1, :), file(2, :))
    call sampler%from_table(table)
  case ('weights')
    call read_file('weights.csv', 1, 10000)
    call sampler%from_weights(file(1, :))
  case default
    call sampler%from_formula(trim(formula), low, high)
  end select

  done = 0
  call fill()
  done = 0
  call system_clock(start, rate)
  do
    last = done + max(count, 1000_int64)
    do while (done < last)
      call fill()
    end do
    call system_clock(now)
    if (now - start > rate/20) exit
  end do
  print *, 1d9*real(now - start, real64)/real(rate, real64)/real(done, real64)

contains

  subroutine read_file(name, width, length)
    character(*), intent(in) :: name
    integer, intent(in) :: width, length
    integer :: unit
    allocate (file(width, length))
    open (newunit=unit, file=name, action='read')
    read (unit, *) file
    close (unit)
  end subroutine

  subroutine fill()
    if (kind(1:1) == 'j') then
      call sampler%fill(rows, seed=1_int64, offset=done, backend='cpu', threads=1)
    else if (kind(1:1) == 'f') then
      call sampler%fill(x, seed=1_int64, offset=done, given=k, backend='cpu', threads=1)
    else
      call sampler%fill(x, seed=1_int64, offset=done, backend='cpu', threads=1)
    end if
    done = done + each
  end subroutine
end program
