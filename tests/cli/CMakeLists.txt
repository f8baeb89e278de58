hal_add_test(command check.c compile.c info.c npy.c process.c run.c usage.c)
target_link_libraries(test_command PRIVATE PkgConfig::JANSSON)
hal_embed(test_command kernels/echo_push.comp kernels/increment.comp kernels/saxpy.comp)
add_dependencies(test_command hal_command)

hal_add_test(examples examples.c process.c)
add_dependencies(test_examples managed_memory vector_add)
if(TARGET image_pipeline)
  target_sources(test_examples PRIVATE image_pipeline.c)
  target_link_libraries(test_examples PRIVATE PkgConfig::STB)
  add_dependencies(test_examples image_pipeline)
endif()

add_test(NAME install
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install.sh ${PROJECT_BINARY_DIR} ${CMAKE_INSTALL_LIBDIR})
set_tests_properties(install PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT CC=${CMAKE_C_COMPILER})

set(check_headers ${CMAKE_CURRENT_SOURCE_DIR}/headers.sh)
add_test(NAME headers_c11 COMMAND ${check_headers} ${CMAKE_C_COMPILER} -x c -std=c11)
add_test(NAME headers_cxx17 COMMAND ${check_headers} ${CMAKE_C_COMPILER} -x c++ -std=c++17)
