include(ApiLibrary)

ocelot_api_objects(common)
ocelot_api_objects(cudart)
ocelot_api_objects(cuda12)
ocelot_api_objects(cuda13)
ocelot_api_objects(driver)

ocelot_api_library(cudart FILE cudart MAJOR 13 VERSIONED LIKE "${CUDA_RUNTIME_LIBRARY}" PARTS cuda13 cudart common)
ocelot_api_library(cudart12 FILE cudart MAJOR 12 VERSIONED LIKE "${CUDA_RUNTIME_LIBRARY}" PARTS cuda12 cudart common)
ocelot_api_library(cuda_driver FILE cuda MAJOR 1 LIKE "${CUDA_DRIVER_STUB}" PARTS driver common)

# The driver's headers say in which release each version of a function came, and name the errors.
set(generated "${CMAKE_CURRENT_BINARY_DIR}/generated/driver")
ocelot_list_matches("${generated}/versions.inc" "${CUDA_INCLUDE_DIR}/cudaTypedefs.h"
                    "\\*PFN_(cu[A-Za-z0-9]+)_v([0-9]+)\\)" "VERSION(\\1, \\2)")
ocelot_list_matches("${generated}/error_names.inc" "${CUDA_INCLUDE_DIR}/cuda.h"
                    "\n +(CUDA_SUCCESS|CUDA_ERROR_[A-Z0-9_]+) +=" "ERROR(\\1)")
target_include_directories(api_driver SYSTEM PRIVATE "${generated}")

# The driver library and the core once more, in one piece that shares no state with them.
add_library(ocelot-stand-in MODULE ../stand_in/settings.cpp)
foreach(part ocelot-core cuda_driver api_driver api_driver_per_thread api_common api_common_per_thread)
  target_sources(ocelot-stand-in PRIVATE $<TARGET_OBJECTS:${part}>)
endforeach()
set(generated "${CMAKE_CURRENT_BINARY_DIR}/generated/cuda_driver")
target_include_directories(ocelot-stand-in PRIVATE $<TARGET_PROPERTY:ocelot-core,INCLUDE_DIRECTORIES>)
target_link_libraries(ocelot-stand-in PRIVATE $<TARGET_PROPERTY:ocelot-core,LINK_LIBRARIES> "${generated}/aliases.ld")
target_link_options(ocelot-stand-in PRIVATE LINKER:--no-undefined LINKER:-Bsymbolic LINKER:-z,nodelete
                                            "LINKER:--version-script=${generated}/exports.map")
