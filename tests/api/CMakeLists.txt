add_library(api_fixture OBJECT fixture.c job.c)
target_link_libraries(api_fixture PUBLIC test_support ${CMAKE_DL_LIBS})
set(affine ${PROJECT_SOURCE_DIR}/tools/conformance/kernels/affine.comp)
hal_embed(api_fixture ${affine})

hal_add_test(api
  bindings.c budgets.c buffers.c cache.c config.c conformance.c faults.c glsl.c graphs.c lifetimes.c mapping.c
  model.c native.c ordering.c pools.c process.c queues.c refusals.c repeats.c selection.c sharing.c
  threads.c trace.c)
target_link_libraries(test_api PRIVATE api_fixture hal_conformance PkgConfig::JANSSON)
add_dependencies(test_api guest hal_cpu hal_cpu_conformance)
file(GLOB kernels CONFIGURE_DEPENDS kernels/*)
hal_embed(test_api ${kernels} ${affine})

if(TARGET hal_cuda)
  target_sources(test_api PRIVATE sharing_cuda.c)
  target_include_directories(test_api SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
endif()
if(TARGET hal_vulkan)
  target_sources(test_api PRIVATE sharing_vulkan.c)
  target_link_libraries(test_api PRIVATE Vulkan::Vulkan)
endif()
if(TARGET hal_opencl)
  target_sources(test_api PRIVATE sharing_opencl.c)
  target_link_libraries(test_api PRIVATE OpenCL::OpenCL)
endif()

add_executable(guest guest.c)
target_link_libraries(guest PRIVATE hal_headers ${CMAKE_DL_LIBS})
set_target_properties(guest PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${HAL_TEST_DATA_DIR})
hal_embed(guest ${affine})

# A sanitizer brings its own allocator.
if(NOT HAL_SANITIZE)
  hal_add_test(allocations allocations.c)
  target_link_libraries(test_allocations PRIVATE api_fixture)
  add_dependencies(test_allocations with_graphs)
endif()

add_executable(plain_threads
  faults.c fixture.c job.c sharing.c threads.c ../support/plain/runner.c ../support/support.c)
target_include_directories(plain_threads BEFORE PRIVATE ../support/plain ..)
target_link_libraries(plain_threads PRIVATE hal::hal Threads::Threads ${CMAKE_DL_LIBS})
add_dependencies(plain_threads hal_compiler test_plugin with_graphs)
hal_embed(plain_threads ${affine} kernels/demanding.comp)

add_executable(long_soak soak.c)
target_link_libraries(long_soak PRIVATE api_fixture)
add_test(NAME soak COMMAND long_soak)
set_tests_properties(soak PROPERTIES LABELS long TIMEOUT 7200)

add_subdirectory(plugin)
