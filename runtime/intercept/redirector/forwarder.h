#pragma once

// Each library that links NVIDIA's runtime statically has a last error and a version of its own,
// but all are redirected to one library of Ocelot's. So a patched entry point jumps to a forwarder,
// which puts its copy's RuntimeState in place for the length of the call:
//
//     cudaMalloc in libfoo.so  ->  forwarder  ->  swap in the state of libfoo.so
//                                                 call cudaMalloc in libcudart.so.13
//                                                 swap it out again
//
// The return address could not tell the copies apart, since `return cudaGetLastError();` is
// compiled to a jump.

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "runtime/intercept/runtime_state.h"

namespace ocelot::intercept {

/// A few instructions, and their data. No function of the runtime has a floating-point parameter,
/// so the code passes `self` as one, which leaves the caller's arguments where they are.
struct Forwarder {
#ifdef __x86_64__
  std::array<uint8_t, 16> code{0xF2, 0x0F, 0x10, 0x05, 8, 0, 0, 0,  // movsd xmm0, self
                               0xFF, 0x25, 10,   0,    0, 0,        // jmp forward
                               0x0F, 0x0B};                         // ud2
#else
  std::array<uint32_t, 4> code{0x5C000080,   // ldr d0, self
                               0x580000B0,   // ldr x16, forward
                               0xD61F0200};  // br x16
#endif
  const Forwarder* self = nullptr;
  uintptr_t forward = 0;
  uintptr_t target = 0;
  RuntimeStateFunction state = nullptr;
  int version = 0;
  int capability = 0;
  uint32_t copy = 0;
};

/// Returns the address of a forwarder for each target. `file` identifies the copy of the runtime,
/// so a library that is loaded again gets the same forwarders. A target must take at most 16 words
/// of integer arguments, and return at most one. Throws UnsupportedError if the system forbids
/// generating code.
std::vector<uintptr_t> forwardersTo(const std::vector<uintptr_t>& targets, const std::string& file,
                                    const RuntimeState& ofCopy, RuntimeStateFunction state);

}  // namespace ocelot::intercept
