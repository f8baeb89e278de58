pkg_check_modules(GLSLANG REQUIRED IMPORTED_TARGET GLOBAL glslang spirv SPIRV-Tools)

hal_add_module(hal_compiler
  compiler.c job.c
  glsl/glsl.c glsl/includes.c
  spirv/calls.c spirv/capabilities.c spirv/constants.c spirv/declarations.c spirv/module.c
  spirv/operands.c spirv/rebind.c spirv/reflect.c spirv/specialize.c spirv/uses.c spirv/validate.c
  translate/arithmetic.c translate/builtins.c translate/composite.c translate/control.c
  translate/conversion.c translate/divergence.c translate/extended.c translate/formulas.c
  translate/integer_dot.c translate/kernel.c translate/matrices.c translate/memory.c
  translate/pointers.c translate/prefetches.c translate/structure.c translate/subgroups.c
  translate/synchronization.c translate/unrolling.c translate/values.c)
hal_embed(hal_compiler
  prelude/common.inc prelude/cuda.cu prelude/opencl.cl prelude/portable.cl prelude/ptx.inc
  prelude/subgroups.inc)
target_include_directories(hal_compiler PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(hal_compiler PRIVATE
  PkgConfig::GLSLANG glslang-default-resource-limits stdc++ m Threads::Threads)
target_link_options(hal_compiler PRIVATE LINKER:--gc-sections)
