include(${CMAKE_CURRENT_LIST_DIR}/hal-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/hal-kernels.cmake)

# Where plugins and their plugins.conf.d lie.
cmake_path(SET HAL_PLUGIN_DIR NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../../hal)
