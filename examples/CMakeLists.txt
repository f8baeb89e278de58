add_executable(vector_add vector_add.c)
target_link_libraries(vector_add PRIVATE hal::hal)

add_executable(managed_memory managed_memory.c)
target_link_libraries(managed_memory PRIVATE hal::hal)
hal_embed(managed_memory managed_memory.comp)

add_executable(poisson poisson/main.c)
target_link_libraries(poisson PRIVATE hal::hal m)
hal_embed(poisson poisson/poisson.comp)

pkg_check_modules(STB QUIET IMPORTED_TARGET GLOBAL stb)
if(STB_FOUND)
  add_executable(image_pipeline
    image_pipeline/filter.c image_pipeline/main.c image_pipeline/picture.c)
  target_link_libraries(image_pipeline PRIVATE hal::hal PkgConfig::STB m)
  hal_embed(image_pipeline image_pipeline/blur.comp image_pipeline/edges.comp)
else()
  message(STATUS "stb not found: the image pipeline is not built")
endif()

add_subdirectory(cpu_plugin)
