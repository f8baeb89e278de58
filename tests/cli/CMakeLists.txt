hal_add_test(cli check.c compile.c examples.c info.c npy.c process.c run.c usage.c)
target_link_libraries(test_cli PRIVATE PkgConfig::JANSSON)
hal_embed(test_cli kernels/echo_push.comp kernels/increment.comp kernels/saxpy.comp)
add_dependencies(test_cli hal_command)

add_dependencies(test_cli managed_memory poisson vector_add)
if(TARGET image_pipeline)
  target_sources(test_cli PRIVATE image_pipeline.c)
  target_link_libraries(test_cli PRIVATE PkgConfig::STB)
  add_dependencies(test_cli image_pipeline)
endif()

add_test(NAME install
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install.sh ${PROJECT_BINARY_DIR} ${CMAKE_INSTALL_LIBDIR})
set_tests_properties(install PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT CC=${CMAKE_C_COMPILER})

set(check_headers ${CMAKE_CURRENT_SOURCE_DIR}/headers.sh)
add_test(NAME headers_c11 COMMAND ${check_headers} ${CMAKE_C_COMPILER} -x c -std=c11)
add_test(NAME headers_cxx17 COMMAND ${check_headers} ${CMAKE_C_COMPILER} -x c++ -std=c++17)
