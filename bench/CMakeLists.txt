add_library(bench_harness STATIC
  contenders/libhal.c harness/entrant.c harness/measure.c harness/options.c harness/report.c
  harness/starts.c harness/turns.c)
target_include_directories(bench_harness PUBLIC .)
target_link_libraries(bench_harness PUBLIC hal PkgConfig::JANSSON m ${CMAKE_DL_LIBS})

# Each native contender is lib/libbench_NAME.so, so that the programs start without its driver.
function(bench_add_contender name library)
  add_library(bench_${name} MODULE contenders/${name}.c)
  target_link_libraries(bench_${name} PRIVATE ${library})
  set_target_properties(bench_${name} PROPERTIES BUILD_RPATH "$ORIGIN")
  add_dependencies(bench_harness bench_${name})
endfunction()

if(CUDAToolkit_FOUND AND CUDAToolkit_NVCC_EXECUTABLE)
  bench_add_contender(cuda CUDA::cuda_driver)
  # The library that it links is a stub, whose folder must not be searched at run time.
  set_target_properties(bench_cuda PROPERTIES SKIP_BUILD_RPATH ON)
endif()
if(OpenCL_FOUND)
  bench_add_contender(opencl OpenCL::OpenCL)
endif()
if(Vulkan_FOUND AND Vulkan_GLSLANG_VALIDATOR_EXECUTABLE)
  bench_add_contender(vulkan Vulkan::Vulkan)
  find_library(WGPU_LIBRARY wgpu_native)
  find_path(WGPU_INCLUDE_DIR wgpu.h)
  find_path(WEBGPU_INCLUDE_DIR webgpu.h PATH_SUFFIXES webgpu)
  if(WGPU_LIBRARY AND WGPU_INCLUDE_DIR AND WEBGPU_INCLUDE_DIR)
    bench_add_contender(wgpu ${WGPU_LIBRARY})
    target_include_directories(bench_wgpu SYSTEM PRIVATE ${WGPU_INCLUDE_DIR} ${WEBGPU_INCLUDE_DIR})
  endif()
endif()

# bench_add_kernel(TARGET PATH [GLSL]) gives TARGET `const kernel_code NAME_code`, from PATH.comp or
# GLSL, PATH.cu, and PATH.cl if there is one.
function(bench_add_kernel target path)
  cmake_path(GET path FILENAME name)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/${path})
  set(built ${CMAKE_CURRENT_BINARY_DIR}/${name})
  set(glsl ${source}.comp ${ARGN})
  list(GET glsl -1 glsl)
  set(files ${glsl})
  set(fields "    .glsl = ${name}_comp,\n")
  if(TARGET bench_vulkan)
    add_custom_command(
      OUTPUT ${built}.spv
      COMMAND Vulkan::glslangValidator --quiet --target-env vulkan1.1 -o ${built}.spv ${glsl}
      DEPENDS ${glsl}
      VERBATIM)
    list(APPEND files ${built}.spv)
    string(APPEND fields "    .spirv = ${name}_spv,\n    .spirv_size = sizeof ${name}_spv - 1,\n")
  endif()
  if(TARGET bench_cuda)
    # Fast math is what Vulkan's precision rules allow the GLSL. Other GPUs compile the PTX.
    add_custom_command(
      OUTPUT ${built}.fatbin
      COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} --fatbin --use_fast_math
              -gencode arch=compute_90,code=sm_90 -gencode arch=compute_75,code=compute_75
              -o ${built}.fatbin ${source}.cu
      DEPENDS ${source}.cu
      VERBATIM)
    list(APPEND files ${built}.fatbin)
    string(APPEND fields "    .fatbin = ${name}_fatbin,\n")
  endif()
  if(EXISTS ${source}.cl)
    list(APPEND files ${source}.cl)
    string(APPEND fields "    .opencl = ${name}_cl,\n")
  endif()

  hal_embed(${target} ${files})
  list(TRANSFORM files REPLACE "^.*\\.([a-z]+)$" "#include \"${name}_\\1.h\"\n")
  list(JOIN files "" includes)
  configure_file(contenders/kernel_code.c.in ${built}_code.c @ONLY)
  target_sources(${target} PRIVATE ${built}_code.c)
endfunction()

add_executable(bench_runtime
  runtime/allocating.c runtime/commanding.c runtime/dispatching.c runtime/main.c runtime/mapping.c
  runtime/scaling.c runtime/solving.c runtime/tiny.c runtime/transferring.c)
target_link_libraries(bench_runtime PRIVATE bench_harness Threads::Threads)
target_compile_definitions(bench_runtime PRIVATE BENCH_HAS_WGPU=$<TARGET_EXISTS:bench_wgpu>)
bench_add_kernel(bench_runtime runtime/tiny)
bench_add_kernel(bench_runtime runtime/wide)
bench_add_kernel(bench_runtime runtime/poisson ${PROJECT_SOURCE_DIR}/examples/poisson/poisson.comp)

add_executable(bench_kernels kernels/main.c kernels/problems.c)
target_link_libraries(bench_kernels PRIVATE bench_harness)
foreach(name stream reduction scan histogram transpose stencil sgemm nbody)
  bench_add_kernel(bench_kernels kernels/${name})
endforeach()
