find_file(NVIDIA_CUDNN libcudnn.so.9 HINTS "${CUDA_LIBRARY_DIR}" "${CUDA_BIN_DIR}/../lib" "/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}")
find_path(CUDNN_INCLUDE_DIR cudnn_graph.h HINTS "${CUDA_INCLUDE_DIR}" "${CUDA_BIN_DIR}/../include")
# Where scripts/lib/setup.sh puts conda-forge's build for foreign thread pools. Debian's uses OpenMP.
set(cached "$ENV{XDG_CACHE_HOME}/ocelot/onednn" "$ENV{HOME}/.cache/ocelot/onednn")
find_path(ONEDNN_ROOT lib/libdnnl.so HINTS ${cached} NO_DEFAULT_PATH DOC "oneDNN 3, built with DNNL_CPU_RUNTIME=THREADPOOL")
if(NOT NVIDIA_CUDNN OR NOT CUDNN_INCLUDE_DIR OR NOT ONEDNN_ROOT OR NOT TARGET ocelot_blas)
  message(WARNING "Ocelot's cuDNN is left out: building it takes NVIDIA's headers and library, oneDNN and OpenBLAS.")
  return()
endif()
add_library(cudnn_headers INTERFACE)
target_include_directories(cudnn_headers SYSTEM INTERFACE "${CUDNN_INCLUDE_DIR}")
target_link_libraries(cudnn_headers INTERFACE CUDA::headers)

# The private copy of oneDNN. The library opens it at run time; only the benchmark links `onednn`.
set(onednn_file libocelot-dnnl.so)
set(onednn_copy "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/${onednn_file}")
add_executable(isolate_onednn packaging/isolate_onednn.cpp)
add_custom_command(
  OUTPUT "${onednn_copy}"
  COMMAND "${CMAKE_STRIP}" -o stripped_onednn "${ONEDNN_ROOT}/lib/libdnnl.so"
  COMMAND isolate_onednn stripped_onednn "${onednn_copy}"
  COMMAND "${CMAKE_COMMAND}" -E rm stripped_onednn
  DEPENDS isolate_onednn "${ONEDNN_ROOT}/lib/libdnnl.so"
  VERBATIM)
add_custom_target(onednn_copy DEPENDS "${onednn_copy}")
add_library(onednn SHARED IMPORTED GLOBAL)
set_target_properties(onednn PROPERTIES IMPORTED_LOCATION "${onednn_copy}" IMPORTED_NO_SONAME ON
                                        INTERFACE_INCLUDE_DIRECTORIES "${ONEDNN_ROOT}/include")
add_dependencies(onednn onednn_copy)
install(FILES "${onednn_copy}" DESTINATION lib/ocelot)
install(FILES "${ONEDNN_ROOT}/share/doc/dnnl/LICENSE" "${ONEDNN_ROOT}/share/doc/dnnl/THIRD-PARTY-PROGRAMS"
        DESTINATION share/doc/ocelot/onednn OPTIONAL)

file(GLOB sources CONFIGURE_DEPENDS core/*.cpp layers/*.cpp convolution/*.cpp graph/*.cpp rnn/*.cpp)
ocelot_drop_in_objects(cudnn_objects ${sources})
target_link_libraries(cudnn_objects PRIVATE cudnn_headers ocelot_blas)
target_include_directories(cudnn_objects SYSTEM PRIVATE "${ONEDNN_ROOT}/include")
target_compile_definitions(cudnn_objects PRIVATE "OCELOT_ONEDNN_FILE=\"${onednn_file}\"")
# These let the loops over elements vectorise. They change no result, and use no OpenMP threads.
target_compile_options(cudnn_objects PRIVATE ${VECTORISE} -fno-math-errno -fno-trapping-math -fopenmp-simd)
ocelot_drop_in_library(cudnn9 FILE cudnn MAJOR 9 LIKE "${NVIDIA_CUDNN}" NAMES "cudnn.*" VERSIONED
                       REFUSAL CUDNN_STATUS_NOT_SUPPORTED 3000 LINK cudnn_objects ocelot_blas)
add_dependencies(cudnn9 onednn_copy)

function(cudnn_functions_of library result)
  execute_process(COMMAND "${CMAKE_NM}" --dynamic --defined-only "${library}"
                  OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL " T cudnn[A-Za-z0-9_]+" names "${symbols}")
  list(TRANSFORM names REPLACE " T " "")
  set(${result} "${names}" PARENT_SCOPE)
endfunction()

# The sub-libraries that programs can link. Each forwards its public functions to the main library.
cudnn_functions_of("${NVIDIA_CUDNN}" public_names)
list(JOIN public_names "|" public_pattern)
cmake_path(GET NVIDIA_CUDNN PARENT_PATH nvidia_folder)
foreach(part cudnn_graph cudnn_ops cudnn_cnn cudnn_adv)
  cudnn_functions_of("${nvidia_folder}/lib${part}.so.9" names)
  list(FILTER names INCLUDE REGEX "^(${public_pattern})$")
  list(JOIN names ")\nFORWARD(" forwards)
  set(generated "${CMAKE_CURRENT_BINARY_DIR}/generated/${part}")
  file(CONFIGURE OUTPUT "${generated}/forwarded.inc" CONTENT "FORWARD(${forwards})\n")
  file(CONFIGURE OUTPUT "${generated}/exports.map" CONTENT "lib${part}.so.9 {\nglobal: cudnn*;\nlocal: *;\n};\n")
  add_library(${part} SHARED packaging/sublibrary.cpp)
  target_include_directories(${part} SYSTEM PRIVATE "${generated}")
  target_link_libraries(${part} PRIVATE cudnn9)
  target_link_options(${part} PRIVATE LINKER:--no-undefined "LINKER:--version-script=${generated}/exports.map")
  set_target_properties(${part} PROPERTIES SUFFIX .so.9 INSTALL_RPATH "${OCELOT_LIBRARY_RPATH}" BUILD_WITH_INSTALL_RPATH ON)
  install(TARGETS ${part} LIBRARY DESTINATION lib/ocelot)
  add_dependencies(drop_in_libraries ${part})
endforeach()
