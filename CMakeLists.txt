cmake_minimum_required(VERSION 3.22)

file(READ include/hal/base.h base_header)
string(REGEX MATCH "MAJOR ([0-9]+)[^0-9]+([0-9]+)[^0-9]+([0-9]+)" _ "${base_header}")
project(hal VERSION ${CMAKE_MATCH_1}.${CMAKE_MATCH_2}.${CMAKE_MATCH_3} LANGUAGES C
        DESCRIPTION "One compute kernel, through one API, on CUDA, Vulkan and OpenCL")

option(HAL_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/helpers.cmake)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(CUDAToolkit 12.0 QUIET)
find_package(Vulkan QUIET)
find_package(OpenCL QUIET)
pkg_check_modules(CRITERION QUIET IMPORTED_TARGET criterion)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wconversion -Wshadow -Wvla
                    $<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes> $<$<BOOL:${HAL_WERROR}>:-Werror>)

set(HAL_USE_LTO OFF)
if(CMAKE_BUILD_TYPE MATCHES "^Rel")
  include(CheckIPOSupported)
  check_ipo_supported(RESULT HAL_USE_LTO)
endif()

# The build tree has the shape of an install, so libhal finds its plugins the same way in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(HAL_MODULE_DIR ${PROJECT_BINARY_DIR}/lib/hal)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set(CMAKE_INSTALL_RPATH "$ORIGIN/${bin_to_lib}")

add_library(hal_headers INTERFACE)
target_include_directories(hal_headers INTERFACE ${PROJECT_SOURCE_DIR}/include)

add_subdirectory(core)
add_subdirectory(compiler)
add_subdirectory(backends)
add_subdirectory(tools)
add_subdirectory(examples)
add_subdirectory(bench)
if(CRITERION_FOUND)
  enable_testing()
  add_subdirectory(tests)
else()
  message(STATUS "Criterion not found: the tests are not built")
endif()

include(cmake/install.cmake)
