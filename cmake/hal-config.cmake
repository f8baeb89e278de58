include(${CMAKE_CURRENT_LIST_DIR}/hal-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/hal-kernels.cmake)

# Where plugins and their plugins.conf.d lie.
get_filename_component(HAL_PLUGIN_DIR ${CMAKE_CURRENT_LIST_DIR}/../../hal ABSOLUTE)
