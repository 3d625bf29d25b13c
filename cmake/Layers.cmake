# ocelot_layer_headers(TARGET)
#
# Lets TARGET and its users include the current folder's headers as "folder/header.h". The source
# root is on no include path, so a layer can see only the layers that it links to.
function(ocelot_layer_headers target)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME layer)
  set(root "${PROJECT_BINARY_DIR}/layers/${layer}")
  file(MAKE_DIRECTORY "${root}")
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}" "${root}/${layer}" SYMBOLIC)
  target_include_directories(${target} INTERFACE "${root}")
  get_target_property(type ${target} TYPE)
  if(NOT type STREQUAL "INTERFACE_LIBRARY")
    target_include_directories(${target} PRIVATE "${root}")
  endif()
endfunction()

# ocelot_limit_exports(TARGET): hides the standard library's templates and all else that is not ours.
function(ocelot_limit_exports target)
  set(script "${PROJECT_SOURCE_DIR}/cmake/exports.map")
  target_link_options(${target} PRIVATE "LINKER:--version-script=${script}")
  set_target_properties(${target} PROPERTIES LINK_DEPENDS "${script}")
endfunction()
