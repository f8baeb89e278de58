include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/hal)

configure_file(plugins.conf ${HAL_MODULE_DIR}/plugins.conf COPYONLY)
install(FILES plugins.conf DESTINATION ${CMAKE_INSTALL_LIBDIR}/hal)
install(DIRECTORY include/hal TYPE INCLUDE)

install(FILES README.md DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/hal)
install(DIRECTORY docs examples DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/hal)

install(TARGETS hal hal_headers EXPORT hal INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT hal NAMESPACE hal:: FILE hal-targets.cmake DESTINATION ${package_dir})
install(FILES cmake/hal-config.cmake cmake/hal-kernels.cmake DESTINATION ${package_dir})
write_basic_package_version_file(hal-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/hal-config-version.cmake DESTINATION ${package_dir})

# Relative to the .pc file, so that an install can be moved.
file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/hal.pc.in hal.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/hal.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
