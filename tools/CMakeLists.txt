add_subdirectory(conformance)

add_executable(hal_command
  bench.c check.c command.c compile.c info.c input.c inventory.c kernel_options.c main.c npy.c
  output.c run.c run_options.c scalar.c values.c)
add_executable(hal::command ALIAS hal_command)
add_dependencies(hal_command hal_compiler)
hal_embed(hal_command increment.comp)
target_link_libraries(hal_command PRIVATE hal::hal hal_conformance PkgConfig::JANSSON m)
set_target_properties(hal_command PROPERTIES OUTPUT_NAME hal EXPORT_NAME command)
install(TARGETS hal_command EXPORT hal)
install(FILES hal.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
