# Builds by itself against an installed libhal, and as a part of libhal's own build.
cmake_minimum_required(VERSION 4.4)
project(hal_cpu LANGUAGES C)
set(CMAKE_C_STANDARD 23)
if(PROJECT_IS_TOP_LEVEL)
  find_package(hal REQUIRED)
endif()

add_library(hal_cpu MODULE plugin.c)
target_compile_definitions(hal_cpu PRIVATE _GNU_SOURCE)
target_link_libraries(hal_cpu PRIVATE hal::headers ${CMAKE_DL_LIBS})

# `hal check --kernels` looks for conformance.FORMAT.
add_library(hal_cpu_conformance MODULE conformance.c)
set_target_properties(hal_cpu_conformance PROPERTIES PREFIX "" OUTPUT_NAME conformance SUFFIX .cpu)

if(PROJECT_IS_TOP_LEVEL)
  install(TARGETS hal_cpu DESTINATION ${HAL_PLUGIN_DIR})
  install(FILES plugins.conf DESTINATION ${HAL_PLUGIN_DIR}/plugins.conf.d RENAME cpu.conf)
else()
  set(folder ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/hal-cpu)
  set_target_properties(hal_cpu hal_cpu_conformance PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${folder})
  configure_file(plugins.conf ${folder}/plugins.conf COPYONLY)
endif()
