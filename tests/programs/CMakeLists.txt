# Self-checking CUDA programs. A program passes if it prints only PASS and exits with 0.
#
# Each program runs through `ocelot run` on both CPU engines, with one worker and with more workers
# than CI has cores, and across a seeded switch from one engine to the other. It also runs on the
# gpu back end, with the stand-in driver (tests/stand_in) and with the system's. `ctest -C ptxas` has
# ptxas assemble its kernels with the built-in tools injected.
#
# Comments in a program's source say how to build and run it:
#
#   // nvcc: FLAGS          one build for each such line; with none, one build without flags
#   // nvcc-newest: FLAGS   the same, by nvcc 13.5
#   // nvcc12: FLAGS        a further build, by nvcc 12
#   // with: FILE           a further source file, from the parts/ folder
#   // ocelot: OPTIONS      more options for `ocelot run`
#   // gpu: OPTIONS         more options for the runs on the gpu back end

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cu)
list(FILTER sources EXCLUDE REGEX "^parts/")
if(NOT EXISTS "${CUDA_INCLUDE_DIR}/curand_kernel.h")
  message(WARNING "This toolkit has no cuRAND headers, so libraries/curand.cu is left out.")
  list(REMOVE_ITEM sources libraries/curand.cu)
endif()
list(TRANSFORM OCELOT_SANITIZERS PREPEND -Xcompiler=-fsanitize= OUTPUT_VARIABLE sanitizers)
set(runs emulator:1 emulator:4 jit:1 jit:4)
if(CMAKE_CROSSCOMPILING)
  # qemu is slow, and there is no aarch64 device runtime to link with.
  set(runs emulator:4 jit:4)
  list(FILTER sources EXCLUDE REGEX "dynamic_parallelism|grid_sync_by_handle|newest/|libraries/(thrust|curand|repeated)")
endif()
set(pass "^PASS\n$")
set(programs)
foreach(source IN LISTS sources)
  set(path "${CMAKE_CURRENT_SOURCE_DIR}/${source}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${path}")
  file(STRINGS "${path}" builds REGEX "^// nvcc(-newest)?:")
  if(NOT builds)
    set(builds "// nvcc:")
  endif()
  if(CMAKE_CROSSCOMPILING)
    list(SUBLIST builds 0 1 builds)
  endif()
  file(STRINGS "${path}" cuda12_builds REGEX "^// nvcc12:")
  file(STRINGS "${path}" parts REGEX "^// with: ")
  list(TRANSFORM parts REPLACE "^// with: " "${CMAKE_CURRENT_SOURCE_DIR}/parts/")

  file(STRINGS "${path}" options REGEX "^// ocelot: ")
  string(REGEX REPLACE "^// ocelot: " "" options "${options}")
  separate_arguments(options UNIX_COMMAND "${options}")

  file(STRINGS "${path}" gpu_options REGEX "^// gpu: ")
  string(REGEX REPLACE "^// gpu: " "" gpu_options "${gpu_options}")
  separate_arguments(gpu_options UNIX_COMMAND "--backend gpu ${gpu_options}")

  foreach(build IN LISTS builds cuda12_builds)
    string(REGEX REPLACE "^// nvcc(12|-newest)?: *" "" flags "${build}")
    string(REGEX REPLACE "[^A-Za-z0-9_]+" "-" variant "${flags}")
    set(compiler "${NVCC}")
    if(build MATCHES "^// nvcc12:")
      set(compiler "${NVCC12}")
      string(PREPEND variant "-nvcc12")
    elseif(build MATCHES "^// nvcc-newest:")
      set(compiler "${NVCC_NEWEST}")
    endif()
    string(REGEX REPLACE "\\.cu$" "${variant}" name "${source}")
    if(NOT compiler)
      add_test(NAME "${name}" COMMAND "${CMAKE_COMMAND}" -E echo "There is no nvcc of that version")
      set_tests_properties("${name}" PROPERTIES SKIP_REGULAR_EXPRESSION "no nvcc")
      continue()
    endif()
    separate_arguments(flags UNIX_COMMAND "${flags}")
    set(program "${CMAKE_CURRENT_BINARY_DIR}/${name}")
    ocelot_cuda_program("${program}" SOURCES "${path}" ${parts} COMPILER "${compiler}"
                        FLAGS ${flags} "-I${CMAKE_CURRENT_SOURCE_DIR}" LINK "-L${CUDA_STUB_DIR}" ${sanitizers})
    list(APPEND programs "${program}")
    set(command ${CMAKE_CROSSCOMPILING_EMULATOR} "${program}")

    foreach(run IN LISTS runs)
      string(REGEX MATCH "(.*):(.*)" run "${run}")
      ocelot_output_test("${name}:${run}" "${pass}"
                         ARGUMENTS run ${options} --backend ${CMAKE_MATCH_1} --threads ${CMAKE_MATCH_2} ${command})
    endforeach()
    ocelot_output_test("${name}:switch" "${pass}" ARGUMENTS run ${options} ${command})
    set_tests_properties("${name}:switch" PROPERTIES ENVIRONMENT OCELOT_TEST_SWITCH_SEED=1)
    # The toolkit's ptxas and a driver of its age do not know the newest PTX.
    if(CMAKE_CROSSCOMPILING OR build MATCHES "^// nvcc-newest:")
      continue()
    endif()
    ocelot_output_test("${name}:stand-in" "${pass}"
                       ARGUMENTS run ${options} ${gpu_options} --cuda-driver $<TARGET_FILE:ocelot-stand-in> ${command})
    # The stand-in has only the instructions of its own compute capability, which is 8.0 by default.
    if(build MATCHES "^[^=]*arch=(sm|compute)_(8[1-9]|9[0-9]|1[0-9][0-9])")
      set_tests_properties("${name}:stand-in" PROPERTIES ENVIRONMENT STAND_IN_CAPABILITY=${CMAKE_MATCH_2})
    endif()
    ocelot_output_test("${name}:hardware" "${pass}" ARGUMENTS run ${options} ${gpu_options} ${command})
    set_tests_properties("${name}:hardware" PROPERTIES LABELS hardware SKIP_REGULAR_EXPRESSION "no NVIDIA driver|no GPU to offer")
    add_test(NAME "${name}:ptxas" CONFIGURATIONS ptxas COMMAND ${assemble} "${program}")
    set_tests_properties("${name}:ptxas" PROPERTIES LABELS ptxas SKIP_REGULAR_EXPRESSION "(^|\n)0 modules assembled")
  endforeach()
endforeach()
add_custom_target(test_programs ALL DEPENDS ${programs})

list(FILTER programs INCLUDE REGEX "/programs/(api|textures)/")
add_custom_target(runtime_programs DEPENDS ${programs})
add_dependencies(runtime_programs ocelot-stand-in)
include(tensor/misuse.cmake)

if(NVCC_NEWEST AND NOT CMAKE_CROSSCOMPILING)
  set(program "${CMAKE_CURRENT_BINARY_DIR}/newest/memory-gencode-arch-compute_120-code-compute_120")
  # Only the checker sees whether `.ignore_oob` leaves out the bytes beyond an allocation.
  ocelot_output_test(newest/memory:check "no errors in" ARGUMENTS check --ptxas none "${program}")
  ocelot_output_test(newest/memory:misuse "can ignore up to 15 bytes at each end, not 16" STATUS 1
                     ARGUMENTS run --ptxas none "${program}" too_many)
endif()
