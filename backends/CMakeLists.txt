# hal_add_backend(NAME SOURCE...) makes lib/hal/libhal_NAME.so from the folder NAME.
function(hal_add_backend name)
  list(TRANSFORM ARGN PREPEND ${name}/)
  hal_add_module(hal_${name} ${ARGN})
  target_include_directories(hal_${name} PRIVATE .)
  target_link_libraries(hal_${name} PRIVATE Threads::Threads)
  set_target_properties(hal_${name} PROPERTIES INTERPROCEDURAL_OPTIMIZATION ${HAL_USE_LTO})
endfunction()

if(Vulkan_FOUND)
  hal_add_backend(vulkan api.c device.c graph.c instance.c kernel.c memory.c offer.c plugin.c probe.c
                         queue.c recorder.c)
  target_link_libraries(hal_vulkan PRIVATE Vulkan::Vulkan)
else()
  message(STATUS "Vulkan not found: its plugin is not built")
endif()

if(OpenCL_FOUND)
  hal_add_backend(opencl api.c device.c kernel.c memory.c plugin.c probe.c queue.c)
  target_link_libraries(hal_opencl PRIVATE OpenCL::OpenCL)
else()
  message(STATUS "OpenCL not found: its plugin is not built")
endif()
