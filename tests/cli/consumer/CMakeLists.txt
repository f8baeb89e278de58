cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES C)

find_package(hal REQUIRED)
add_executable(vector_add ${SOURCE})
target_link_libraries(vector_add PRIVATE hal::hal)
