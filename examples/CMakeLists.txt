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

if(TARGET CUDA::cublas)
  add_executable(with_cublas cublas/main.c)
  target_link_libraries(with_cublas PRIVATE hal::hal CUDA::cublas CUDA::cudart)
  hal_embed(with_cublas cublas/scale.comp)
endif()

find_package(MPI QUIET COMPONENTS C)
if(MPI_FOUND)
  # Not in bin/, since MPI's libraries cannot move with a bundle.
  add_executable(heat heat/main.c)
  target_link_libraries(heat PRIVATE hal::hal MPI::MPI_C)
  set_target_properties(heat PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  hal_embed(heat heat/heat.comp)
else()
  message(STATUS "MPI not found: the heat equation is not built")
endif()

add_subdirectory(cpu_plugin)
