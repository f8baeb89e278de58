add_library(hal SHARED log.c)
add_library(hal::hal ALIAS hal)
target_include_directories(hal PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
