# hal_embed(TARGET FILE...) lets TARGET's sources include each file's bytes: blur.comp becomes
# "blur_comp.h", which defines `static const char blur_comp[]`, aligned to 8 and ended by a NUL.
function(hal_embed target)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/embedded/${target})
  foreach(file IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH file)
    cmake_path(GET file FILENAME name)
    string(MAKE_C_IDENTIFIER ${name} name)
    _hal_write_embedding(${folder}/${name}.h char ${name} ${file})
    target_sources(${target} PRIVATE ${file})
    set_source_files_properties(${file} PROPERTIES HEADER_FILE_ONLY ON)
  endforeach()
  target_include_directories(${target} SYSTEM PRIVATE ${folder})
endfunction()

# hal_add_module(TARGET SOURCE...) makes a shared object that libhal loads from its own folder.
# It sees the public headers, and does not link libhal.
function(hal_add_module target)
  add_library(${target} MODULE ${ARGN})
  target_link_libraries(${target} PRIVATE hal_headers)
  target_link_options(${target} PRIVATE LINKER:--exclude-libs,ALL)
  set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${HAL_MODULE_DIR}
                                             INSTALL_RPATH "")
  install(TARGETS ${target} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/hal)
endfunction()
