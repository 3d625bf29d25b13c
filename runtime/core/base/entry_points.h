#pragma once

// Finds which function of the CUDA API is running, by following frame pointers through the library
// that exports it. Unwinding would take longer than most calls do.
//
//     ApiCall::ApiCall     libocelot-core.so    `frame` is its frame
//     runApiCall           libcudart.so.13
//     cudaMemcpyAsync      libcudart.so.13
//     cudaMemcpy           libcudart.so.13      the outermost export, and so the result
//     main                 the program          may have no frame pointer, so the search ends

#include <string_view>

namespace ocelot::runtime {

/// `frame` is `__builtin_frame_address(0)`. The name is empty unless that function's caller is in
/// one of Ocelot's API libraries. It stays valid for ever. This is thread-safe.
std::string_view entryPointAround(const void* frame);

}  // namespace ocelot::runtime
