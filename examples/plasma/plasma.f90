!> Loads a relativistic plasma whose temperature differs at every particle.
!> Momenta are in units of mc, and temperatures theta in units of mc^2.
program plasma
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use drape
  implicit none

  integer, parameter :: particles = 1000000, zones = 4
  integer(int64), parameter :: seed = 1
  real(real64), parameter :: coldest = 0.01_real64, hottest = 100, pi = acos(-1.0_real64)

  type(drape_sampler) :: juttner, uniform
  real(real64), allocatable :: theta(:), magnitude(:), angles(:, :), momentum(:, :)
  integer :: i

  ! One set-up covers every temperature.
  call juttner%from_formula('2*log(p) - sqrt(1 + p^2)/theta', variable='p', low=0.0_real64, &
                            is_log=.true., parameters=[drape_parameter('theta', coldest, hottest)])
  call uniform%from_formula('1', low=0.0_real64, high=1.0_real64)

  allocate (theta(particles), magnitude(particles), angles(2, particles), momentum(3, particles))
  do i = 1, particles
    theta(i) = coldest*(hottest/coldest)**((i - 0.5_real64)/particles)
  end do
  call juttner%fill(magnitude, seed=seed, given=theta)
  call uniform%fill(angles, seed=seed)
  do i = 1, particles
    momentum(:, i) = magnitude(i)*direction(2*angles(1, i) - 1, 2*pi*angles(2, i))
  end do
  call juttner%destroy()
  call uniform%destroy()

  do i = 1, zones
    call check_pressure((i - 1)*(particles/zones) + 1, i*(particles/zones))
  end do

contains

  pure function direction(cosine, azimuth)
    real(real64), intent(in) :: cosine, azimuth
    real(real64) :: direction(3)

    direction = [sqrt(1 - cosine**2)*[cos(azimuth), sin(azimuth)], cosine]
  end function

  !> The ideal gas law holds at any temperature: the mean of px * vx is theta.
  subroutine check_pressure(first, last)
    integer, intent(in) :: first, last
    real(real64), allocatable :: ratio(:)
    real(real64) :: mean, error

    allocate (ratio(first:last))
    ratio = momentum(1, first:last)**2/sqrt(1 + magnitude(first:last)**2)/theta(first:last)
    mean = sum(ratio)/size(ratio)
    error = norm2(ratio - mean)/size(ratio)
    print '(a, f7.2, a, f7.2, a, f7.4, a, f7.4)', 'theta', theta(first), ' to', theta(last), &
      ': P / nkT =', mean, ' +-', error
    if (.not. abs(mean - 1) < 5*error) error stop 'the pressure is wrong'
  end subroutine
end program
