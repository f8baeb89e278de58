# The plugin, its plugins.conf and its conformance kernels go to one folder, and are not installed.
add_library(hal_cpu MODULE plugin.c)
target_link_libraries(hal_cpu PRIVATE hal_headers ${CMAKE_DL_LIBS})

# `hal check --kernels` looks for conformance.FORMAT.
add_library(hal_cpu_conformance MODULE conformance.c)
set_target_properties(hal_cpu_conformance PROPERTIES PREFIX "" OUTPUT_NAME conformance SUFFIX .cpu)

set(folder ${PROJECT_BINARY_DIR}/lib/hal-cpu)
set_target_properties(hal_cpu hal_cpu_conformance PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${folder})
configure_file(plugins.conf ${folder}/plugins.conf COPYONLY)
