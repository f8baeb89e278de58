# Test programs go to bin/, and find everything else relative to it, so that a bundle can move them.
set(HAL_TEST_DATA_DIR ${PROJECT_BINARY_DIR}/share/hal-tests)

add_library(test_support STATIC support/support.c)
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_support PUBLIC hal::hal PkgConfig::CRITERION Threads::Threads m)

# hal_add_test(NAME SOURCE...) makes the Criterion program bin/test_NAME.
function(hal_add_test name)
  add_executable(test_${name} ${ARGN})
  target_link_libraries(test_${name} PRIVATE test_support)
  add_test(NAME ${name} COMMAND test_${name})
  # Criterion passes a test whose process has a finding only as it exits.
  set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION "SUMMARY: [A-Za-z]+Sanitizer")
endfunction()

add_subdirectory(api)
add_subdirectory(translation)
add_subdirectory(cli)
if(NOT HAL_SANITIZE)
  add_subdirectory(install)
elseif(HAL_SANITIZE MATCHES address AND CMAKE_C_COMPILER_ID STREQUAL Clang)
  add_subdirectory(fuzz)
endif()
