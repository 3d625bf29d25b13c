# ocelot_compile_by_folder(TARGET... [DEPTH n])
#
# Compiles each folder of a target's sources as one translation unit. With DEPTH, a folder that is n
# levels below the project's root also takes in its subfolders: with 2, runtime/core/graphs is a
# part of runtime/core. File-local names must be unique within a unit.
#
# Most of GCC's time goes to parsing and instantiating the same library templates in every file, and
# a precompiled header saves only the parsing. A source with compile options of its own stays alone.
function(ocelot_compile_by_folder)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "DEPTH" "")
  if(NOT arg_DEPTH)
    set(arg_DEPTH -1)
  endif()
  foreach(target IN LISTS arg_UNPARSED_ARGUMENTS)
    get_target_property(sources ${target} SOURCES)
    foreach(source IN LISTS sources)
      cmake_path(ABSOLUTE_PATH source NORMALIZE OUTPUT_VARIABLE path)
      cmake_path(GET path PARENT_PATH folder)
      cmake_path(RELATIVE_PATH folder BASE_DIRECTORY "${PROJECT_SOURCE_DIR}")
      string(REPLACE "/" ";" levels "${folder}")
      list(SUBLIST levels 0 ${arg_DEPTH} levels)
      string(MAKE_C_IDENTIFIER "${levels}" group)
      set_source_files_properties("${source}" TARGET_DIRECTORY ${target} PROPERTIES UNITY_GROUP "${group}")
    endforeach()
    # GCC takes an included source for a header, and warns of its file-local types.
    target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ${OCELOT_UNITY_BUILD} UNITY_BUILD_MODE GROUP)
  endforeach()
endfunction()

# With -DOCELOT_UNITY_BUILD=OFF each source is compiled alone, and sees only the headers that it includes.
if(NOT OCELOT_UNITY_BUILD)
  set(CMAKE_DISABLE_PRECOMPILE_HEADERS ON)
endif()

# The headers to precompile for a target that has many units. It adds those of the project that most of them
# include, whose class templates are then instantiated once. Only targets with the same options may share the result.
set(COMMON_HEADERS <algorithm> <array> <chrono> <filesystem> <functional> <map> <memory> <mutex> <optional> <ranges>
                   <set> <span> <string> <unordered_map> <vector> <fmt/format.h>)
