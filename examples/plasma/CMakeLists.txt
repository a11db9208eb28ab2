cmake_minimum_required(VERSION 3.25)
project(plasma LANGUAGES Fortran)

find_package(drape REQUIRED COMPONENTS fortran)

add_executable(plasma plasma.f90)
target_link_libraries(plasma PRIVATE drape::fortran)
