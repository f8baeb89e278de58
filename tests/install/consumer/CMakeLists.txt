cmake_minimum_required(VERSION 4.4)
project(consumer LANGUAGES C)

if(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(hal GIT_REPOSITORY ${REPOSITORY} GIT_TAG main)
  FetchContent_MakeAvailable(hal)
else()
  find_package(hal REQUIRED)
endif()

add_executable(vector_add vector_add.c)
target_link_libraries(vector_add PRIVATE hal::hal)

add_executable(embedded embedded.c)
target_link_libraries(embedded PRIVATE hal::hal)
hal_add_kernels(embedded answer.comp DEFINES TENS=4 INCLUDE_DIRS "shared $code")
