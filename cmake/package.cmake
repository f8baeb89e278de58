set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME libhal)
set(CPACK_PACKAGE_CONTACT "The libhal developers")
set(CPACK_PACKAGE_DESCRIPTION
    "The library with its headers, its plugins and the hal command.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
# The plugins link only the loaders, and load CUDA at run time, so no driver is needed.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "mesa-vulkan-drivers | vulkan-icd, opencl-icd, libdlpack-dev")
include(CPack)
