#pragma once

// What becomes of allocations, copies and fills when a GPU holds the memory.

#include "runtime/core/memory/memory.h"
#include "runtime/core/memory/transfer.h"

namespace ocelot::runtime {

std::byte* placeOnGpu(Gpu& gpu, Allocation::Kind kind, uint64_t size, uint64_t alignment);
void registerWithGpu(Gpu& gpu, const Allocation& allocation);
/// For memory that was placed or registered.
void releaseFromGpu(Gpu& gpu, const Allocation& allocation);

/// Both wait until it is done.
void performOnGpu(Gpu& gpu, const Copy& copy);
void performOnGpu(Gpu& gpu, const Fill& fill);

}  // namespace ocelot::runtime
