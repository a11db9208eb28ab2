!> Writes the samples of tables.c to the file tables.raw, and checks the module's own refusals.
program tables
  use, intrinsic :: iso_c_binding, only: c_null_ptr
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use drape
  implicit none

  integer, parameter :: n = 600
  real(real64) :: x(4) = [1, 2, 4, 8], y(4) = [3, 1, 5, 2], rows(2, 4), grid(3, 3) = -1
  type(drape_table) :: table
  type(drape_sampler) :: sampler
  character(200) :: message
  integer :: unit, stat

  ! Sections of these have gaps.
  rows(1, :) = x
  rows(2, :) = y
  grid(1, :) = [1, 2, 3]
  grid(2, :) = [4, 5, 6]
  open (newunit=unit, file='tables.raw', access='stream', status='replace')

  call table%from_points(rows(1, :), rows(2, :), 'log-log')
  call finish_table()
  call table%from_histogram(rows(1, :), rows(2, :3), 'counts')
  call finish_table()
  call table%from_bins(rows(1, :3), x(2:), rows(2, :3), 'heights  ')
  call finish_table()
  call table%from_grid(grid(:2, :), x(:2), rows(1, :3))
  call finish_table()
  call table%from_grid_histogram(grid(:2, :), 'counts', x(:3), x)
  call finish_table()

  call sampler%from_weights(rows(2, :))
  call finish_whole()
  call sampler%from_weights(y, values=rows(1, :))
  call finish_whole()

  call table%from_points(x, y)
  call sampler%from_formula('f(x)/x', 2d0, 7d0, tables=[drape_named_table('f', table)], &
                            is_integer=.true.)
  call finish_whole()
  call sampler%from_formula('f(x)+k', 2d0, 7d0, tables=[drape_named_table('f', table)], &
                            parameters=[drape_parameter('k', 1, 4)])
  call finish(y(1))
  call sampler%from_joint_formula('f(x+y)', [drape_variable('x', 0, 1), drape_variable('y', 1, 3)], &
                                  tables=[drape_named_table('f', table)], effort=0.1d0)
  call finish()
  close (unit)

  call table%from_grid(grid(:2, :), x(:3), x(:2), stat=stat, errmsg=message)
  call expect_refusal('shape (2, 3), but the axes call for (3, 2)')
  call table%from_grid(grid, x, stat=stat, errmsg=message)
  call expect_refusal('shape (3, 3), but the axes call for (4)')
  call table%from_histogram(x, y, 'counts', stat, message)
  call expect_refusal('call for (3)')
  call table%from_points(x(1:0), y(1:0), stat=stat, errmsg=message)
  call expect_refusal('two different points')
  call table%from_bins(x, x(2:), y, 'counts', stat, message)
  call expect_refusal('for each value')
  call sampler%from_table(table, stat, message)
  call expect_refusal('the table is NULL')
  call sampler%from_weights(y, x(1:0), stat, message)
  call expect_refusal('one value for each weight')
  call sampler%from_formula('1', 0d0, 9d0, proposal='uniform', is_integer=.true., stat=stat, &
                            errmsg=message)
  call expect_refusal('no proposal')
  call sampler%from_weights(y)
  call sampler%fill_device(c_null_ptr, 3_int64, drape_int64, stat=stat, errmsg=message)
  call expect_refusal('the output is NULL')
  call sampler%destroy()

contains

  subroutine finish(given)
    real(real64), intent(in), optional :: given
    real(real64) :: samples(n)

    call sampler%fill(samples, seed=9_int64, given=given)
    write (unit) samples
  end subroutine

  subroutine finish_table()
    call sampler%from_table(table)
    call table%destroy()
    call finish()
  end subroutine

  subroutine finish_whole()
    integer(int64) :: samples(n)

    call sampler%fill(samples, seed=9_int64)
    write (unit) samples
  end subroutine

  subroutine expect_refusal(words)
    character(*), intent(in) :: words

    if (stat /= drape_refused .or. index(message, words) == 0) error stop words//': '//message
  end subroutine
end program
