# A project of its own, built against an installed warpool.
cmake_minimum_required(VERSION 3.22)
project(pool LANGUAGES C)

find_package(warpool 0.1 REQUIRED)
add_executable(pool pool.c)
target_link_libraries(pool PRIVATE warpool::warpool)
