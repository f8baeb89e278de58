set(here ${CMAKE_CURRENT_SOURCE_DIR})

foreach(way moved plugin deb fetch)
  add_test(NAME install_${way}
           COMMAND ${here}/install.sh ${way} ${PROJECT_BINARY_DIR} ${CMAKE_INSTALL_LIBDIR})
  set_tests_properties(install_${way} PROPERTIES SKIP_RETURN_CODE 77
                                                 ENVIRONMENT CC=${CMAKE_C_COMPILER})
endforeach()

# Built here too, for the strict warnings and the linter.
add_library(consumer OBJECT consumer/embedded.c)
target_link_libraries(consumer PRIVATE hal::hal)
hal_add_kernels(consumer consumer/answer.comp DEFINES TENS=4)

set(compiler ${CMAKE_C_COMPILER})
foreach(folder IN LISTS CUDAToolkit_INCLUDE_DIRS)
  list(APPEND compiler -isystem ${folder})
endforeach()
add_test(NAME headers_c11 COMMAND ${here}/headers.sh ${compiler} -x c -std=c11)
add_test(NAME headers_cxx17 COMMAND ${here}/headers.sh ${compiler} -x c++ -std=c++17)
add_test(NAME snippets COMMAND ${here}/snippets.sh ${compiler})

if(TARGET heat)
  foreach(backend cuda vulkan opencl)
    add_test(NAME heat_on_${backend}
             COMMAND ${here}/heat.sh ${MPIEXEC_EXECUTABLE} $<TARGET_FILE:heat>
                     $<TARGET_FILE:hal_command> ${backend})
    set_tests_properties(heat_on_${backend} PROPERTIES SKIP_RETURN_CODE 77)
  endforeach()
endif()
