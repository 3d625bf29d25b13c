# NCCL comes apart from the toolkit. scripts/lib/setup.sh puts conda-forge's in the cache folder.
set(places "$ENV{XDG_CACHE_HOME}/ocelot/nccl" "$ENV{HOME}/.cache/ocelot/nccl" "${CUDA_INCLUDE_DIR}/.." /usr/local/cuda)
find_path(NCCL_INCLUDE_DIR nccl.h HINTS ${places} PATH_SUFFIXES include)
find_library(NVIDIA_NCCL libnccl.so.2 HINTS ${places} PATH_SUFFIXES lib lib64)
find_path(GLOO_INCLUDE_DIR gloo/allreduce.h)
find_library(GLOO_LIBRARY libgloo.so)
if(NCCL_INCLUDE_DIR)
  file(STRINGS "${NCCL_INCLUDE_DIR}/nccl.h" is_recent REGEX "ncclCommRevoke")
endif()
if(GLOO_INCLUDE_DIR)
  file(STRINGS "${GLOO_INCLUDE_DIR}/gloo/transport/tcp/loop.h" is_known_gloo REGEX "handleEvents\\(int events\\)")
endif()
if(NOT is_recent OR NOT NVIDIA_NCCL OR NOT is_known_gloo OR NOT GLOO_LIBRARY)
  message(WARNING "Ocelot's NCCL is left out: building it takes the header and library of NCCL 2.28.7 or newer, "
                  "and Gloo as Debian 12 packages it.")
  return()
endif()

# PyTorch exports a Gloo of another version, and Gloo is packaged only as a shared library, whose
# symbols would bind to PyTorch's. So we link a copy in which the namespace and the soname are
# renamed. The new name has the same length and, under the loader's hash h * 33 + c, the same hash,
# so nothing else in the file has to change.
set(renamed glpN)
set(private_gloo "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/lib${renamed}.so")
add_custom_command(
  OUTPUT "${private_gloo}"
  COMMAND "${CMAKE_COMMAND}" -E copy "${GLOO_LIBRARY}" "${private_gloo}"
  COMMAND "${CMAKE_COMMAND}" -E env LC_ALL=C sed -i -e "s/4gloo/4${renamed}/g"
          -e "s/libgloo\\.so\\.[0-9]/lib${renamed}.so\\x00\\x00/" "${private_gloo}"
  DEPENDS "${GLOO_LIBRARY}"
  VERBATIM)
add_custom_target(private_gloo DEPENDS "${private_gloo}")
install(FILES "${private_gloo}" DESTINATION lib/ocelot)
install(FILES /usr/share/doc/libgloo-dev/copyright DESTINATION share/doc/ocelot/gloo OPTIONAL)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
ocelot_drop_in_objects(nccl_objects ${sources})
target_include_directories(nccl_objects SYSTEM BEFORE PRIVATE "${NCCL_INCLUDE_DIR}" "${GLOO_INCLUDE_DIR}")
target_compile_options(nccl_objects PRIVATE ${OPTIMISE_LIGHTLY})
target_compile_definitions(nccl_objects PRIVATE gloo=${renamed})
set_source_files_properties(reduction.cpp PROPERTIES COMPILE_OPTIONS "${VECTORISE}")

# Operations of releases up to 2.32, so that a program which imports them still loads.
set(newer_names CommGetUniqueId CommGrow CommMemStats CommQueryProperties CommResume CommSuspend PutSignal Signal
    WaitSignal WinGetUserPtr GetLsaDevicePointer GetLsaMultimemDevicePointer GetMultimemDevicePointer
    GetPeerDevicePointer AllGatherConfig AllReduceConfig AlltoAllConfig BroadcastConfig GatherConfig ReduceConfig
    ReduceScatterConfig ScatterConfig)
list(TRANSFORM newer_names PREPEND nccl)
ocelot_drop_in_library(nccl FILE nccl MAJOR 2 LIKE "${NVIDIA_NCCL}" NAMES "nccl.*" EXTRA ${newer_names} ALIAS_PREFIX p
                       REFUSAL ncclInvalidUsage 5 LINK nccl_objects "${private_gloo}" Threads::Threads)
add_dependencies(nccl private_gloo)
