# The header defines NAME, the bytes of FILE and a NUL, and NAME_size, which leaves the NUL out.
function(_hal_write_embedding header type name file)
  file(CONFIGURE OUTPUT ${header} @ONLY CONTENT [=[
[[gnu::aligned(8)]] static const @type@ @name@[] = {
#embed "@file@" suffix(,)
0};
enum { @name@_size = sizeof @name@ - 1 };
]=])
endfunction()

# hal_add_kernels(TARGET FILE... [DEFINES NAME[=VALUE]...] [INCLUDE_DIRS DIR...])
#
# Compiles GLSL to SPIR-V at build time. For blur.comp, TARGET's sources can then include
# "blur_spv.h", which defines the bytes `blur_spv` and their number `blur_spv_size`.
function(hal_add_kernels target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "DEFINES;INCLUDE_DIRS")
  if(NOT TARGET hal::command)
    message(FATAL_ERROR "hal_add_kernels() needs the hal command, which HAL_BUILD_TOOLS builds")
  endif()
  set(options)
  foreach(define IN LISTS arg_DEFINES)
    list(APPEND options -D ${define})
  endforeach()
  foreach(folder IN LISTS arg_INCLUDE_DIRS)
    cmake_path(ABSOLUTE_PATH folder)
    list(APPEND options -I ${folder})
  endforeach()

  set(folder ${CMAKE_CURRENT_BINARY_DIR}/hal-kernels/${target})
  file(MAKE_DIRECTORY ${folder})
  foreach(file IN LISTS arg_UNPARSED_ARGUMENTS)
    cmake_path(ABSOLUTE_PATH file)
    cmake_path(GET file STEM LAST_ONLY name)
    string(MAKE_C_IDENTIFIER ${name} name)
    add_custom_command(
      OUTPUT ${folder}/${name}.spv
      COMMAND hal::command compile ${file} ${options} --to spirv -o ${folder}/${name}.spv
              --depfile ${folder}/${name}.d
      DEPENDS ${file} hal::command
      DEPFILE ${folder}/${name}.d
      VERBATIM)
    _hal_write_embedding(${folder}/${name}_spv.h "unsigned char" ${name}_spv ${name}.spv)
    target_sources(${target} PRIVATE ${folder}/${name}.spv)
  endforeach()
  target_include_directories(${target} SYSTEM PRIVATE ${folder})
endfunction()
