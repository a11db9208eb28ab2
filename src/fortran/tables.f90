!> Tables from arrays. One that is made again, or fails to be, loses its old contents.
module drape_tables
  use, intrinsic :: iso_c_binding
  use drape_conversions
  implicit none
  private

  !> A measured function of one to four variables, which is zero outside its points. It holds a copy
  !> of its arrays, and may be destroyed before the samplers that use it.
  type, public :: drape_table
    type(c_ptr) :: handle = c_null_ptr
  contains
    procedure :: from_points, from_histogram, from_bins, from_grid, from_grid_histogram, destroy
  end type

  type, bind(c) :: c_axis
    type(c_ptr) :: points
    integer(c_size_t) :: count
  end type

  type :: axis
    real(c_double), allocatable :: points(:)
  end type

  integer(c_int), parameter :: fortran_order = 1

  interface
    integer(c_int) function drape_table_from_bins(lows, highs, values, count, meaning, table) &
      bind(c)
      import
      real(c_double), intent(in) :: lows(*), highs(*), values(*)
      integer(c_size_t), value :: count
      character(kind=c_char), intent(in) :: meaning(*)
      type(c_ptr), intent(out) :: table
    end function

    integer(c_int) function drape_table_from_grid(axes, axis_count, values, count, order, &
                                                  interpolation, table) bind(c)
      import
      type(c_axis), intent(in) :: axes(*)
      integer(c_size_t), value :: axis_count, count
      type(c_ptr), value :: values
      integer(c_int), value :: order
      character(kind=c_char), intent(in) :: interpolation(*)
      type(c_ptr), intent(out) :: table
    end function

    integer(c_int) function drape_table_from_grid_histogram(edges, axis_count, values, count, &
                                                            order, meaning, table) bind(c)
      import
      type(c_axis), intent(in) :: edges(*)
      integer(c_size_t), value :: axis_count, count
      type(c_ptr), value :: values
      integer(c_int), value :: order
      character(kind=c_char), intent(in) :: meaning(*)
      type(c_ptr), intent(out) :: table
    end function

    subroutine drape_table_destroy(table) bind(c)
      import
      type(c_ptr), value :: table
    end subroutine
  end interface

contains

  !> A curve; a repeated x is a jump. `interpolation` is 'linear' unless it is 'step', 'log-log',
  !> 'log-y' or 'log-x'.
  subroutine from_points(self, x, y, interpolation, stat, errmsg)
    class(drape_table), intent(inout) :: self
    real(c_double), intent(in) :: x(:), y(:)
    character(*), intent(in), optional :: interpolation
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call self%from_grid(y, x, interpolation=interpolation, stat=stat, errmsg=errmsg)
  end subroutine

  !> One more edge than values. `meaning` is 'heights' of the density, or 'counts' in the bins.
  subroutine from_histogram(self, edges, values, meaning, stat, errmsg)
    class(drape_table), intent(inout) :: self
    real(c_double), intent(in) :: edges(:), values(:)
    character(*), intent(in) :: meaning
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call self%from_grid_histogram(values, meaning, edges, stat=stat, errmsg=errmsg)
  end subroutine

  !> Bins in any order, with gaps or without.
  subroutine from_bins(self, lows, highs, values, meaning, stat, errmsg)
    class(drape_table), intent(inout) :: self
    real(c_double), intent(in) :: lows(:), highs(:), values(:)
    character(*), intent(in) :: meaning
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call self%destroy()
    if (size(lows) /= size(values) .or. size(highs) /= size(values)) then
      call refuse('give a low and a high end for each value', stat, errmsg)
      return
    end if
    call conclude(drape_table_from_bins(lows, highs, values, size(values, kind=c_size_t), &
                                        c_string(meaning), self%handle), stat, errmsg)
  end subroutine

  !> values(i, j, ...) is the value at x(i), y(j) and so on.
  subroutine from_grid(self, values, x, y, z, w, interpolation, stat, errmsg)
    class(drape_table), intent(inout) :: self
    real(c_double), intent(in), contiguous, target :: values(..)
    real(c_double), intent(in) :: x(:)
    real(c_double), intent(in), optional :: y(:), z(:), w(:)
    character(*), intent(in), optional :: interpolation
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    if (present(interpolation)) then
      call make_grid(self, 0, interpolation, values, x, y, z, w, stat, errmsg)
    else
      call make_grid(self, 0, 'linear', values, x, y, z, w, stat, errmsg)
    end if
  end subroutine

  !> values(i, j, ...) is that of the cell from x(i) to x(i + 1), y(j) to y(j + 1) and so on.
  subroutine from_grid_histogram(self, values, meaning, x, y, z, w, stat, errmsg)
    class(drape_table), intent(inout) :: self
    real(c_double), intent(in), contiguous, target :: values(..)
    character(*), intent(in) :: meaning
    real(c_double), intent(in) :: x(:)
    real(c_double), intent(in), optional :: y(:), z(:), w(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call make_grid(self, 1, meaning, values, x, y, z, w, stat, errmsg)
  end subroutine

  !> Each axis has `extra` more points than the values have: 0 for nodes, 1 for edges.
  subroutine make_grid(table, extra, rule, values, x, y, z, w, stat, errmsg)
    class(drape_table), intent(inout) :: table
    integer, intent(in) :: extra
    character(*), intent(in) :: rule
    real(c_double), intent(in), target :: values(..)
    real(c_double), intent(in), optional :: x(:), y(:), z(:), w(:)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(axis), target :: copies(4)
    type(c_axis) :: axes(4)
    integer(c_size_t) :: used, count, extents(rank(values))
    integer(c_int) :: status
    type(c_ptr) :: first
    logical :: fits

    call table%destroy()
    used = 0
    call add(x)
    call add(y)
    call add(z)
    call add(w)
    ! gfortran gives an empty section of assumed rank a negative extent.
    extents = max(shape(values, c_size_t), 0_c_size_t)
    fits = rank(values) == used
    if (fits) fits = all(extents == axes(:used)%count - extra)
    if (.not. fits) then
      call refuse('the values have the shape ('//trim(listed(extents))//'), but the axes call '// &
                  'for ('//trim(listed(axes(:used)%count - extra))//')', stat, errmsg)
      return
    end if

    count = product(extents)
    first = c_null_ptr
    if (count > 0) first = c_loc(values)
    if (extra == 0) then
      status = drape_table_from_grid(axes, used, first, count, fortran_order, c_string(rule), &
                                     table%handle)
    else
      status = drape_table_from_grid_histogram(axes, used, first, count, fortran_order, &
                                               c_string(rule), table%handle)
    end if
    call conclude(status, stat, errmsg)

  contains

    subroutine add(points)
      real(c_double), intent(in), optional :: points(:)

      if (.not. present(points)) return
      used = used + 1
      allocate (copies(used)%points, source=points)
      axes(used) = c_axis(c_null_ptr, size(points, kind=c_size_t))
      if (axes(used)%count > 0) axes(used)%points = c_loc(copies(used)%points)
    end subroutine
  end subroutine

  pure character(400) function listed(extents)
    integer(c_size_t), intent(in) :: extents(:)

    write (listed, '(*(i0, :, ", "))') extents
  end function

  subroutine destroy(self)
    class(drape_table), intent(inout) :: self

    call drape_table_destroy(self%handle)
    self%handle = c_null_ptr
  end subroutine
end module
