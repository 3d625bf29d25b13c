# ocelot_tools(TARGET FOLDER SOURCE...): compiles each tool to a .ptx file in FOLDER.
function(ocelot_tools target folder)
  file(MAKE_DIRECTORY "${folder}")
  foreach(source IN LISTS ARGN)
    cmake_path(GET source STEM name)
    set(depfile "${CMAKE_CURRENT_BINARY_DIR}/${name}.ptx.d")
    add_custom_command(
      OUTPUT "${folder}/${name}.ptx"
      COMMAND "${NVCC}" -std=c++17 -rdc=true -arch=compute_75 -Werror all-warnings "-I${OCELOT_INCLUDE_DIR}"
              -MD -MF "${depfile}" -ptx "${source}" -o "${folder}/${name}.ptx"
      DEPENDS "${source}"
      DEPFILE "${depfile}"
      VERBATIM)
    list(APPEND outputs "${folder}/${name}.ptx")
  endforeach()
  add_custom_target(${target} ALL DEPENDS ${outputs})
endfunction()
