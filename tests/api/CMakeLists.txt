hal_add_test(api
  budgets.c buffers.c cache.c config.c conformance.c fixture.c glsl.c graphs.c lifetimes.c
  mapping.c model.c native.c ordering.c pools.c queues.c refusals.c repeats.c selection.c threads.c
  trace.c)
target_link_libraries(test_api PRIVATE hal_conformance PkgConfig::JANSSON ${CMAKE_DL_LIBS})
add_dependencies(test_api hal_cpu hal_cpu_conformance)

file(GLOB kernels CONFIGURE_DEPENDS kernels/*)
hal_embed(test_api ${kernels} ${PROJECT_SOURCE_DIR}/tools/conformance/kernels/affine.comp)

add_subdirectory(plugin)
