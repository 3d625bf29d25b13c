# Builds for aarch64 on another architecture, with what scripts/test-arm has put in the cache folder.

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)

set(OCELOT_AARCH64_DIR "$ENV{HOME}/.cache/ocelot/aarch64")
if(NOT "$ENV{XDG_CACHE_HOME}" STREQUAL "")
  set(OCELOT_AARCH64_DIR "$ENV{XDG_CACHE_HOME}/ocelot/aarch64")
endif()

# The sysroot's libraries were built by the same release as the host's own compiler.
execute_process(COMMAND g++ -dumpversion OUTPUT_VARIABLE gcc_release OUTPUT_STRIP_TRAILING_WHITESPACE)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc-${gcc_release})
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++-${gcc_release})

set(CMAKE_SYSROOT "${OCELOT_AARCH64_DIR}/sysroot")
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(ENV{PKG_CONFIG_SYSROOT_DIR} "${CMAKE_SYSROOT}")
set(ENV{PKG_CONFIG_LIBDIR} "${CMAKE_SYSROOT}/usr/lib/aarch64-linux-gnu/pkgconfig:${CMAKE_SYSROOT}/usr/share/pkgconfig")

set(CMAKE_CROSSCOMPILING_EMULATOR "${OCELOT_AARCH64_DIR}/qemu/usr/bin/qemu-aarch64-static" -L "${CMAKE_SYSROOT}")
