add_library(hal_conformance STATIC
            dispatches.c events.c kernels.c mappings.c mirror.c ordering.c programs.c run.c sharing.c
            step.c transfers.c trial.c)
target_include_directories(hal_conformance PUBLIC include)
target_link_libraries(hal_conformance PUBLIC hal::hal)
hal_embed(hal_conformance kernels/affine.comp kernels/echo.comp kernels/gaps.comp
          kernels/locate.comp kernels/stray.comp kernels/weigh.comp)
