# ocelot_drop_in_library(TARGET FILE name MAJOR number LIKE library NAMES regex [VERSIONED]
#                        REFUSAL status value [EXTRA name...] [ALIAS_PREFIX text] [NEEDS target...]
#                        LINK item...)
#
# Builds lib<name>.so.<number> from the object libraries and other items after LINK. It exports the
# functions of NVIDIA's library LIKE whose whole names match NAMES, those after EXTRA, and nothing
# else. With VERSIONED, their symbol version is the library's own name, as in NVIDIA's. An export
# that nothing defines gets a stub, which names itself once and returns the status after REFUSAL.
# With ALIAS_PREFIX, each function is exported a second time with that text before its name.
# It depends on the libraries after NEEDS as NVIDIA's does, so `dlsym` finds their functions in it too.
#
# The global property OCELOT_DROP_IN_FILES lists the names of the libraries' files.
function(ocelot_drop_in_library target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "VERSIONED" "FILE;MAJOR;LIKE;NAMES;ALIAS_PREFIX" "REFUSAL;EXTRA;NEEDS;LINK")
  execute_process(COMMAND "${CMAKE_NM}" --dynamic --defined-only "${arg_LIKE}"
                  OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL " [TW] [A-Za-z0-9_]+" names "${symbols}")
  list(TRANSFORM names REPLACE " [TW] " "")
  list(FILTER names INCLUDE REGEX "^(${arg_NAMES})$")
  list(APPEND names ${arg_EXTRA})
  list(REMOVE_DUPLICATES names)
  set(aliases "")
  foreach(name IN LISTS names)
    string(APPEND exports "  ${name};\n")
    string(APPEND stubs "ENTRY_POINT(${name})\n")
    if(arg_ALIAS_PREFIX)
      string(APPEND exports "  ${arg_ALIAS_PREFIX}${name};\n")
      list(APPEND aliases "LINKER:--defsym=${arg_ALIAS_PREFIX}${name}=${name}")
    endif()
  endforeach()
  if(arg_VERSIONED)
    set(version "lib${arg_FILE}.so.${arg_MAJOR}")
  endif()
  set(generated "${CMAKE_CURRENT_BINARY_DIR}/generated/${target}")
  file(CONFIGURE OUTPUT "${generated}/entry_points.inc" CONTENT "${stubs}")
  file(CONFIGURE OUTPUT "${generated}/exports.map" CONTENT "${version} {\nglobal:\n${exports}local: *;\n};\n")

  set(stub_source "${PROJECT_SOURCE_DIR}/libraries/unimplemented.cpp")
  add_library(${target} SHARED "${stub_source}")
  list(GET arg_REFUSAL 0 status)
  list(GET arg_REFUSAL 1 value)
  target_compile_definitions(${target} PRIVATE "OCELOT_REFUSAL_NAME=\"${status}\"" OCELOT_REFUSAL=${value})
  target_compile_options(${target} PRIVATE -O0)
  target_include_directories(${target} SYSTEM PRIVATE "${generated}")
  target_link_libraries(${target} PRIVATE ${arg_LINK} ocelot_libraries)
  target_link_libraries(${target} PRIVATE -Wl,--push-state,--no-as-needed ${arg_NEEDS} -Wl,--pop-state)
  # With nodelete the library outlives dlclose, since queued work points into its code.
  target_link_options(${target} PRIVATE LINKER:--no-undefined LINKER:-Bsymbolic LINKER:-z,nodelete
                                        "LINKER:--version-script=${generated}/exports.map" ${aliases})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${arg_FILE} SUFFIX ".so.${arg_MAJOR}"
                                             LINK_DEPENDS "${generated}/exports.map"
                                             INSTALL_RPATH "${OCELOT_LIBRARY_RPATH}" BUILD_WITH_INSTALL_RPATH ON)
  install(TARGETS ${target} LIBRARY DESTINATION lib/ocelot)
  add_dependencies(drop_in_libraries ${target})
  set_property(GLOBAL APPEND PROPERTY OCELOT_DROP_IN_FILES "lib${arg_FILE}.so.${arg_MAJOR}")
endfunction()

# ocelot_drop_in_objects(TARGET SOURCE...): the object library that defines a library's entry points.
# NVIDIA's headers declare them, which makes the compiler check each signature.
function(ocelot_drop_in_objects target)
  add_library(${target} OBJECT ${ARGN})
  ocelot_compile_by_folder(${target} DEPTH 2)
  target_link_libraries(${target} PRIVATE ocelot_libraries)
  set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET default)
endfunction()
