# inih's switches are globals, so libhal needs a hidden copy of its own.
find_library(INIH_ARCHIVE libinih.a REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_path(DLPACK_INCLUDE_DIR dlpack/dlpack.h REQUIRED)

add_library(hal SHARED
  accounting.c batch.c budget.c buffer.c bulk.c cache.c claims.c coherence.c command.c compile.c
  config.c copying.c crossing.c device.c dispatch.c dlpack.c ending.c error.c event.c files.c fork.c
  graph.c handles.c hazards.c hints.c indirect.c listing.c loader.c log.c mapping.c moves.c names.c
  native.c node.c offline.c pipeline.c plan.c pool.c queue.c repeats.c selection.c shape.c
  signature.c source.c staging.c stamps.c timeline.c tlsf.c trace.c transfer.c variables.c workers.c
  wrap.c)
hal_embed(hal indirect.comp)
add_library(hal::hal ALIAS hal)
target_include_directories(hal PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                               PRIVATE ${PROJECT_SOURCE_DIR} ${XXHASH_INCLUDE_DIR} ${DLPACK_INCLUDE_DIR})
target_compile_definitions(hal PRIVATE XXH_INLINE_ALL)
target_link_libraries(hal PRIVATE ${INIH_ARCHIVE} Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(hal PRIVATE LINKER:-z,nodelete
                                LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(hal PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
                                     INSTALL_RPATH ""
                                     LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

# A command passes through several files, and takes only tens of nanoseconds.
set_target_properties(hal PROPERTIES INTERPROCEDURAL_OPTIMIZATION ${HAL_USE_LTO})
