pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson)

add_subdirectory(conformance)

add_executable(hal_command
  check.c command.c compile.c files.c info.c inventory.c kernel_options.c main.c npy.c run.c
  run_options.c scalar.c values.c)
target_link_libraries(hal_command PRIVATE hal::hal hal_conformance PkgConfig::JANSSON m)
set_target_properties(hal_command PROPERTIES OUTPUT_NAME hal)
install(TARGETS hal_command)
