set(cpu_example ${PROJECT_SOURCE_DIR}/examples/cpu_plugin)
add_library(test_plugin_parts OBJECT
  command.c graph.c kernel.c memory.c queue.c ${cpu_example}/conformance.c)
target_include_directories(test_plugin_parts PUBLIC ${cpu_example})
target_link_libraries(test_plugin_parts PUBLIC hal_headers Threads::Threads)

# add_test_plugin(NAME DEFINITION...) makes libNAME.so, with these changes to its table.
function(add_test_plugin name)
  add_library(${name} MODULE device.c)
  target_compile_definitions(${name} PRIVATE ${ARGN})
  target_link_libraries(${name} PRIVATE test_plugin_parts)
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${HAL_TEST_DATA_DIR}/plugins)
  add_dependencies(test_api ${name})
endfunction()

add_test_plugin(test_plugin)
add_test_plugin(with_graphs TABLE_GRAPH_UPDATE=graph_update)
add_test_plugin(with_fixed_graphs TABLE_GRAPH_UPDATE=NULL)
add_test_plugin(wrong_abi TABLE_ABI_MAJOR=99)
add_test_plugin(no_symbol TABLE_NAME=another_name)
add_test_plugin(no_fill TABLE_FILL=NULL)
add_test_plugin(older_table "TABLE_SIZE=offsetof(hal_compute_device,kernel_binary)")
add_test_plugin(no_barriers TABLE_BARRIER=NULL) # claims to run commands in order
