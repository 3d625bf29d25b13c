# An ordinary CUDA project that knows nothing of Ocelot. Its tests run on the CPU with
#
#   cmake -B build && cmake --build build && ocelot run ctest --test-dir build
cmake_minimum_required(VERSION 3.25)
project(Reversal LANGUAGES CUDA)

enable_testing()
add_executable(reverse_test reverse_test.cu)
# A plain number gives PTX as well as machine code; `75-real` would not.
set_target_properties(reverse_test PROPERTIES CUDA_ARCHITECTURES 75)
target_compile_options(reverse_test PRIVATE -lineinfo)
add_test(NAME reverse COMMAND reverse_test)
