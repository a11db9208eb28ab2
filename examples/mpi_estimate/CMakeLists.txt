cmake_minimum_required(VERSION 3.25)
project(mpi_estimate LANGUAGES C)

find_package(drape REQUIRED)
find_package(MPI REQUIRED)

add_executable(mpi_estimate estimate.c)
target_link_libraries(mpi_estimate PRIVATE drape::drape MPI::MPI_C m)
