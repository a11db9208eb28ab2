!> Making and destroying samplers. One that is made again, or fails to be, loses its old density.
submodule(drape) drape_setup
  use drape_bindings
  use drape_conversions
  implicit none

  real(c_double), parameter :: infinity = transfer(int(z'7FF0000000000000', c_int64_t), 1.0_c_double)

contains

  module procedure from_formula
    type(c_ptr) :: density
    integer(c_int) :: status
    integer :: i

    call self%destroy()
    if (present(bound) .and. .not. present(proposal)) then
      call refuse('a bound needs a proposal', stat, errmsg)
      return
    else if ((present(low) .and. present(low_formula)) .or. &
             (present(high) .and. present(high_formula))) then
      call refuse('give each end of the domain as a number or as a formula, not both', stat, errmsg)
      return
    end if

    status = drape_density_from_formula(c_string(formula), density)
    if (status == drape_ok) status = describe(density, low, high, is_log)
    if (status == drape_ok .and. present(low_formula)) then
      status = drape_density_set_domain_formulas(density, low=c_string(low_formula))
    end if
    if (status == drape_ok .and. present(high_formula)) then
      status = drape_density_set_domain_formulas(density, high=c_string(high_formula))
    end if
    if (status == drape_ok .and. present(variable)) then
      status = drape_density_set_variable(density, c_string(variable))
    end if
    if (present(constants)) then
      do i = 1, size(constants)
        if (status /= drape_ok) exit
        status = drape_density_set_constant(density, c_string(constants(i)%name), constants(i)%value)
      end do
    end if
    if (present(parameters)) then
      do i = 1, size(parameters)
        if (status /= drape_ok) exit
        status = drape_density_add_parameter(density, c_string(parameters(i)%name), &
                                             parameters(i)%low, parameters(i)%high)
      end do
    end if

    if (status == drape_ok .and. present(proposal)) then
      status = drape_sampler_create_plain(density, c_string(proposal), bound, self%handle)
    else if (status == drape_ok) then
      status = drape_sampler_create(density, self%handle)
    end if
    call drape_density_destroy(density)
    call conclude(status, stat, errmsg)
  end procedure

  module procedure from_function
    type(c_ptr) :: described
    integer(c_int) :: status
    real(c_double) :: factor

    call self%destroy()
    if (count([present(proposal), is_set(log_concave), present(above)]) /= 1) then
      call refuse('a function needs exactly one of proposal, log_concave and above', stat, errmsg)
      return
    else if (present(bound) .and. is_set(log_concave)) then
      call refuse('a log-concave function takes no bound', stat, errmsg)
      return
    end if

    status = drape_density_from_function(c_funloc(call_function), c_funloc(density), described)
    if (status == drape_ok) status = describe(described, low, high, is_log)
    if (status == drape_ok .and. present(proposal)) then
      status = drape_sampler_create_plain(described, c_string(proposal), bound, self%handle)
    else if (status == drape_ok .and. present(above)) then
      factor = 1
      if (present(bound)) factor = bound
      status = drape_sampler_create_beneath(described, above%handle, factor, self%handle)
    else if (status == drape_ok) then
      status = drape_sampler_create_log_concave(described, self%handle)
    end if
    call drape_density_destroy(described)
    call conclude(status, stat, errmsg)
  end procedure

  module procedure facts
    call conclude(drape_sampler_facts(self%handle, facts), stat, errmsg)
  end procedure

  module procedure destroy_sampler
    call drape_sampler_destroy(self%handle)
    self%handle = c_null_ptr
  end procedure

  !> Sets what formulas and functions have in common.
  integer(c_int) function describe(density, low, high, is_log) result(status)
    type(c_ptr), intent(in) :: density
    real(c_double), intent(in), optional :: low, high
    logical, intent(in), optional :: is_log
    real(c_double) :: ends(2)

    ends = [-infinity, infinity]
    if (present(low)) ends(1) = low
    if (present(high)) ends(2) = high
    status = drape_density_set_domain(density, ends(1), ends(2))
    if (status == drape_ok .and. is_set(is_log)) status = drape_density_set_log(density, 1)
  end function

  pure logical function is_set(flag)
    logical, intent(in), optional :: flag

    is_set = .false.
    if (present(flag)) is_set = flag
  end function

  !> The C callback. Its context is the Fortran function itself.
  real(c_double) function call_function(x, context) bind(c, name='drape_fortran_call_function')
    real(c_double), value :: x
    type(c_funptr), value :: context
    procedure(drape_function), pointer :: density

    call c_f_procpointer(context, density)
    call_function = density(x)
  end function
end submodule
