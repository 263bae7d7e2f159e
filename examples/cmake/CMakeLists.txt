# cmake -B build && cmake --build build && build/shop
cmake_minimum_required(VERSION 3.21)
project(shop C)

# In your own project, copy this file in.
include(../../cmake/Sic.cmake)

add_library(pricing STATIC)
sic_target_sources(pricing price.si total.si)

add_executable(shop main.c)
target_link_libraries(shop PRIVATE pricing)
