# How the three CUDA libraries are put together from the folders of runtime/api.

# ocelot_list_matches(OUTPUT INPUT PATTERN LINE): writes LINE for each match of PATTERN in INPUT.
function(ocelot_list_matches output input pattern line)
  file(READ "${input}" text)
  string(REGEX MATCHALL "${pattern}" matches "${text}")
  list(TRANSFORM matches REPLACE "${pattern}" "${line}\n")
  list(JOIN matches "" matches)
  file(CONFIGURE OUTPUT "${output}" CONTENT "${matches}")
endfunction()

# A profile names each call after the entry point that it finds by following frame pointers.
set(api_options ${OPTIMISE_LIGHTLY} -fno-optimize-sibling-calls -fno-omit-frame-pointer)

# ocelot_api_objects(FOLDER): the object libraries api_FOLDER and api_FOLDER_per_thread.
#
# An entry point that takes a stream exists twice: for the legacy and for the per-thread default stream.
# So FOLDER/ordered is compiled again with the macro that makes NVIDIA's headers add `_ptsz` or `_ptds`.
function(ocelot_api_objects folder)
  file(GLOB sources CONFIGURE_DEPENDS "${folder}/*.cpp")
  file(GLOB ordered CONFIGURE_DEPENDS "${folder}/ordered/*.cpp")
  add_library(api_${folder} OBJECT ${sources} ${ordered})
  set(targets api_${folder})
  if(ordered)
    add_library(api_${folder}_per_thread OBJECT ${ordered})
    target_compile_definitions(api_${folder}_per_thread PRIVATE CUDA_API_PER_THREAD_DEFAULT_STREAM)
    list(APPEND targets api_${folder}_per_thread)
  endif()
  ocelot_compile_by_folder(${targets} DEPTH 3)
  foreach(target IN LISTS targets)
    target_link_libraries(${target} PRIVATE ocelot-core)
    target_compile_definitions(${target} PRIVATE CUDA_ENABLE_DEPRECATED)
    target_compile_options(${target} PRIVATE ${api_options})
    set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET default)
    if(target STREQUAL api_common)
      target_precompile_headers(api_common PRIVATE ${COMMON_HEADERS} [["runtime/core/process.h"]])
    else()
      target_precompile_headers(${target} REUSE_FROM api_common)
    endif()
  endforeach()
endfunction()

# ocelot_api_library(TARGET FILE name MAJOR number [VERSIONED] LIKE library PARTS folder...)
#
# Builds a library with the exports of NVIDIA's library LIKE, plus those in names.inc of the first folder:
#
#   ALIAS(name, function), OLDER(name, function)   another name for a function, for both default streams
#   EXTRA(name)                                    a further export
#
# An export that nothing defines gets a stub from unimplemented.cpp, which fails as not supported. The
# target's property OCELOT_GENERATED_DIR is the folder of its linker scripts, aliases.ld and exports.map.
function(ocelot_api_library target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "VERSIONED" "FILE;MAJOR;LIKE" "PARTS")
  execute_process(COMMAND "${CMAKE_NM}" --dynamic --defined-only "${arg_LIKE}"
                  OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL " [TW] (__)?cu(da)?[A-Z][A-Za-z0-9_]*" names "${symbols}")
  list(TRANSFORM names REPLACE " [TW] " "")

  list(GET arg_PARTS 0 folder)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${folder}/names.inc")
  file(STRINGS "${folder}/names.inc" entries REGEX "^(ALIAS|OLDER|EXTRA)\\(")
  foreach(entry IN LISTS entries)
    string(REGEX MATCH "\\(([A-Za-z0-9_]+),? *([A-Za-z0-9_]*)\\)" entry "${entry}")
    list(APPEND names ${CMAKE_MATCH_1})
    set(function_for_${CMAKE_MATCH_1} ${CMAKE_MATCH_2})
  endforeach()
  list(REMOVE_DUPLICATES names)

  foreach(name IN LISTS names)
    string(REGEX REPLACE "_pt(sz|ds)$" "" base "${name}")
    string(REPLACE "${base}" "" suffix "${name}")
    string(APPEND exports "  ${name};\n")
    if(function_for_${base})
      string(APPEND aliases "${name} = ${function_for_${base}}${suffix};\n")
    else()
      string(APPEND stubs "ENTRY_POINT(${name})\n")
    endif()
  endforeach()
  if(arg_VERSIONED)
    string(APPEND exports "  ocelotFailAsUnsupported;\n")
    set(version "lib${arg_FILE}.so.${arg_MAJOR}")
  endif()
  set(generated "${CMAKE_CURRENT_BINARY_DIR}/generated/${target}")
  file(CONFIGURE OUTPUT "${generated}/entry_points.inc" CONTENT "${stubs}")
  file(CONFIGURE OUTPUT "${generated}/aliases.ld" CONTENT "${aliases}")
  file(CONFIGURE OUTPUT "${generated}/exports.map" CONTENT "${version} {\nglobal:\n${exports}local: *;\n};\n")

  add_library(${target} SHARED unimplemented.cpp)
  target_include_directories(${target} SYSTEM PRIVATE "${generated}")
  target_compile_options(${target} PRIVATE ${api_options})
  foreach(part IN LISTS arg_PARTS)
    target_link_libraries(${target} PRIVATE api_${part} $<TARGET_NAME_IF_EXISTS:api_${part}_per_thread>)
  endforeach()
  target_link_libraries(${target} PRIVATE ocelot-core ${CMAKE_DL_LIBS} "${generated}/aliases.ld")
  # -Bsymbolic keeps calls between entry points inside the library when a process has both runtimes.
  # With nodelete the library outlives dlclose, since queued work may point into its code.
  target_link_options(${target} PRIVATE LINKER:--no-undefined LINKER:-Bsymbolic LINKER:-z,nodelete
                                        "LINKER:--version-script=${generated}/exports.map")
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${arg_FILE} SUFFIX ".so.${arg_MAJOR}"
                                             CXX_VISIBILITY_PRESET default LINK_DEPENDS "${generated}/exports.map"
                                             OCELOT_GENERATED_DIR "${generated}")
endfunction()
