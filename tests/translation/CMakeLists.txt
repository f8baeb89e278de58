find_program(GLSLANG glslangValidator)
find_program(SPIRV_AS spirv-as)
find_program(SPIRV_OPT spirv-opt)
if(NOT (GLSLANG AND SPIRV_AS AND SPIRV_OPT))
  message(STATUS "glslangValidator or SPIRV-Tools not found: the translation tests are not built")
  return()
endif()

set(module_dir ${HAL_TEST_DATA_DIR}/translation)
file(MAKE_DIRECTORY ${module_dir}/refused)
set(modules)

# kernel(NAME FILE [SPIRV VERSION] [OPTION]...) builds NAME.spv, and with spirv-opt NAME.opt.spv,
# from GLSL or from SPIR-V assembly in kernels/. Assembly goes through the C preprocessor.
function(kernel name file)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" SPIRV "")
  if(NOT arg_SPIRV)
    set(arg_SPIRV 1.5)
  endif()
  set(folder ${CMAKE_CURRENT_SOURCE_DIR}/kernels)
  cmake_path(ABSOLUTE_PATH file BASE_DIRECTORY ${folder})
  set(module ${module_dir}/${name})
  string(MAKE_C_IDENTIFIER ${name} work)
  set(work ${CMAKE_CURRENT_BINARY_DIR}/${work})
  if(file MATCHES "spvasm$")
    set(compile
        ${CMAKE_C_COMPILER} -E -P -x assembler-with-cpp -undef ${arg_UNPARSED_ARGUMENTS} ${file}
        -MMD -MF ${work}.d -MT ${module}.spv -o ${work}.spvasm
        COMMAND ${SPIRV_AS} --target-env spv${arg_SPIRV} ${work}.spvasm -o ${module}.spv)
  else()
    set(compile
        ${GLSLANG} -V --quiet --target-env spirv${arg_SPIRV} ${arg_UNPARSED_ARGUMENTS} ${file}
        --depfile ${work}.d -o ${module}.spv)
  endif()
  add_custom_command(
    OUTPUT ${module}.spv ${module}.opt.spv
    COMMAND ${compile}
    COMMAND ${SPIRV_OPT} -O --scalar-block-layout ${module}.spv -o ${module}.opt.spv
    DEPENDS ${file}
    DEPFILE ${work}.d
    VERBATIM)
  set(modules ${modules} ${module}.spv PARENT_SCOPE)
endfunction()

foreach(name aliases all_shared_memory bounds buffer_arrays constants conversions divergence
             memory_model packing precise shared_blocks shared_initializer shared_memory
             stray_arrays vectors)
  kernel(${name} ${name}.comp)
endforeach()

foreach(name dot_products entry_points hostile_names rare_atomics rare_declarations rare_values
             rounded_stores signed_remainders special_reals variable_pointers)
  kernel(${name} ${name}.spvasm)
endforeach()

foreach(width 8 16 32 64)
  set(types -DWIDTH=${width} -DSCALAR=uint${width}_t -DVECTOR=u${width}vec3
            -DSIGNED_SCALAR=int${width}_t -DSIGNED_VECTOR=i${width}vec3)
  kernel(integers_${width} integers.comp ${types})
  if(width GREATER 16)
    kernel(atomics_${width} atomics.comp ${types})
  endif()
endforeach()

foreach(width 16 32 64)
  set(types -DWIDTH=${width} -DSCALAR=float${width}_t -DVECTOR=f${width}vec3)
  kernel(reals_${width} reals.comp ${types})
  kernel(matrices_${width} matrices.comp ${types})
  foreach(operation ADD MIN_MAX)
    kernel(atomic_${operation}_${width} float_atomics.comp ${types} -D${operation})
  endforeach()
  foreach(mode DenormPreserve DenormFlushToZero SignedZeroInfNanPreserve RoundingModeRTE
               RoundingModeRTZ)
    kernel(${mode}_${width} float_mode.spvasm -DWIDTH=${width} -DMODE=${mode})
  endforeach()
endforeach()

kernel(flow common_source.comp -DFLOW)
kernel(flow_1_0 common_source.comp -DFLOW SPIRV 1.0)
kernel(flow_debug common_source.comp -DFLOW -g)
kernel(precise_debug precise.comp -gVS)
kernel(composites common_source.comp)

kernel(std140_uniform layouts.comp -DLAYOUT=std140 -DKIND=uniform)
kernel(std430_buffer layouts.comp -DLAYOUT=std430 -DKIND=buffer)
kernel(std430_buffer_1_0 layouts.comp -DLAYOUT=std430 -DKIND=buffer SPIRV 1.0)
kernel(scalar_buffer layouts.comp -DLAYOUT=scalar -DKIND=buffer)

foreach(minor RANGE 6)
  kernel(builtins_1_${minor} builtins.comp SPIRV 1.${minor})
endforeach()

foreach(family BASIC VOTE BALLOT SHUFFLE RELATIVE ARITHMETIC CLUSTERED QUAD WIDTHS)
  kernel(subgroups_${family} subgroups.comp -D${family})
endforeach()

foreach(need STORAGE_IMAGE SAMPLED_IMAGE TEXEL_BUFFER COOPERATIVE_MATRIX DEVICE_ADDRESS)
  kernel(refused/${need} refused.comp -D${need})
endforeach()

add_library(random_kernel STATIC numbers.c random_kernel.c)
target_link_libraries(random_kernel PUBLIC m)
add_executable(print_random_kernel print_random_kernel.c)
target_link_libraries(print_random_kernel PRIVATE random_kernel)
set_target_properties(print_random_kernel PROPERTIES RUNTIME_OUTPUT_DIRECTORY
                                                     ${CMAKE_CURRENT_BINARY_DIR})
foreach(name plain_1 plain_2 plain_3 plain_4 subgroups_1 subgroups_2)
  string(REGEX MATCH "(.+)_(.+)" _ ${name})
  set(source ${CMAKE_CURRENT_BINARY_DIR}/random_${name}.comp)
  add_custom_command(
    OUTPUT ${source}
    COMMAND print_random_kernel ${CMAKE_MATCH_2} ${CMAKE_MATCH_1} ${source}
    DEPENDS print_random_kernel
    VERBATIM)
  kernel(random_${name} ${source})
endforeach()

# For regressions.c.
kernel(load_after_barrier load_after_barrier.comp)
kernel(prefetch prefetch.comp)

add_custom_target(translation_kernels DEPENDS ${modules})

hal_add_test(translation harness.c bounds.c buffers.c cooperation.c dot_products.c float_controls.c
             limits.c matrices.c modules.c nvrtc.c random.c regressions.c scalars.c structure.c
             subgroups.c)
target_link_libraries(test_translation PRIVATE random_kernel ${CMAKE_DL_LIBS})
add_dependencies(test_translation translation_kernels)
if(CUDAToolkit_FOUND)
  target_include_directories(test_translation SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  target_compile_definitions(test_translation
                             PRIVATE NVRTC_LIBRARY="libnvrtc.so.${CUDAToolkit_VERSION_MAJOR}")
endif()
