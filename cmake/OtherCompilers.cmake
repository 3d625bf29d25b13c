# Other compilers whose output the tests run. scripts/test installs them; without one, its tests
# are skipped.

# nvcc 12.1 refuses a g++ newer than 12.
function(is_working_nvcc_12 result nvcc)
  execute_process(COMMAND "${nvcc}" -E -x cu /dev/null RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
  execute_process(COMMAND "${nvcc}" --version OUTPUT_VARIABLE version ERROR_QUIET)
  if(NOT status EQUAL 0 OR NOT version MATCHES "release 12\\.")
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

find_program(NVCC12 nvcc HINTS "$ENV{XDG_CACHE_HOME}" "$ENV{HOME}/.cache" PATH_SUFFIXES ocelot/cuda-12/bin
             VALIDATOR is_working_nvcc_12)
if(NOT NVCC12)
  message(WARNING "No nvcc 12 works here, so the tests of CUDA 12 programs will be skipped. Set NVCC12 to one.")
endif()

find_program(CLANG clang++-22)

find_program(NVCC_NEWEST nvcc HINTS "$ENV{XDG_CACHE_HOME}" "$ENV{HOME}/.cache"
             PATH_SUFFIXES ocelot/cuda-13.5/nvidia/cu13/bin NO_DEFAULT_PATH)
if(NOT NVCC_NEWEST)
  message(WARNING "There is no nvcc 13.5, so the tests of PTX 9.1 to 9.5 will be skipped. Set NVCC_NEWEST to one.")
endif()
