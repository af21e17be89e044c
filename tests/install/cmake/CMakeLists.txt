# A project with only C, which must get no demand for C++ from the targets.
cmake_minimum_required(VERSION 3.16)
project(c_hosts C)
find_package(tercel 0.1 REQUIRED COMPONENTS static)

add_executable(shared_host ../tiers.c)
target_link_libraries(shared_host tercel::tercel)
add_executable(static_host ../tiers.c)
target_link_libraries(static_host tercel::static)
