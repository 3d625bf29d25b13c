#pragma once

// The instructions that Ocelot adds to PTX for tools. The other headers wrap them.

#include "descriptors.h"

#define OCELOT_INLINE static __device__ __forceinline__

/// Defines a descriptor. It is a variable because attributes do not survive into PTX.
#ifdef OCELOT_HOST_PART
#define OCELOT_DESCRIBE(Type, name, ...)
#else
#define OCELOT_DESCRIBE(Type, name, ...)           \
  extern "C" {                                     \
  extern __device__ const Type name = __VA_ARGS__; \
  }
#endif

/// A number of 24 bits that tells declarations apart, and orders them. NVRTC has no `__COUNTER__`.
#ifdef __CUDACC_RTC__
#define OCELOT_NUMBER(name) ::ocelot::tool::detail::numberFor(__LINE__, #name)
#else
#define OCELOT_NUMBER(name) __COUNTER__
#endif

namespace ocelot::tool::detail {

OCELOT_CONSTEXPR u32 numberFor(u32 line, const char* name) {
  u32 hash = 0;
  while (*name != '\0') hash = (hash * 131 + u32(*name++)) % 4093;
  return line % 4096 * 4096 + hash;
}

template <Fact Which>
OCELOT_INLINE u64 fact(u32 index = 0) {
  u64 value = 0;
  asm("tool.fact.u64 %0, %1, %2;" : "=l"(value) : "n"(u32(Which)), "r"(index));
  return value;
}

/// Overwrites one of the instruction's results.
OCELOT_INLINE void replace(u32 index, u64 value) {
  asm volatile("tool.replace.u64 %0, %1;" ::"r"(index), "l"(value));
}

/// Gives the instruction another value for one of its operands.
OCELOT_INLINE void substitute(u32 index, u64 value) {
  asm volatile("tool.substitute.u64 %0, %1;" ::"r"(index), "l"(value));
}
OCELOT_INLINE void skip() { asm volatile("tool.skip.u64 0;"); }

/// Hands each lane's value to the host, and returns its answer. The request is the same in all.
OCELOT_INLINE u64 askHost(u64 request, u64 value) {
  u64 answer = 0;
  asm volatile("tool.host.u64 %0, %1, %2;" : "=l"(answer) : "l"(request), "l"(value) : "memory");
  return answer;
}
template <HostRequest Request>
OCELOT_INLINE u64 askHost() {
  u64 answer = 0;
  asm volatile("tool.host.u64 %0, %1, 0;" : "=l"(answer) : "n"(u32(Request)) : "memory");
  return answer;
}
template <u32 Id>
OCELOT_INLINE void send(const void* record) {
  asm volatile("{ .reg .u64 unused; tool.host.u64 unused, %0, %1; }" ::"n"(
                   Id << 8 | u32(HostRequest::Record)),
               "l"(record)
               : "memory");
}

/// The address of a declared result's memory, for this site.
template <u32 Id>
OCELOT_INLINE u64* place() {
  u64* address = nullptr;
  asm("tool.place.u64 %0, %1;" : "=l"(address) : "n"(Id));
  return address;
}

// Updates of counters and cells. With `.uni`, only the warp's lowest active lane takes part.
template <u32 Id>
OCELOT_INLINE void count(u64 amount) {
  asm volatile("tool.count.u64 %0, %1;" ::"n"(Id), "l"(amount));
}
template <u32 Id>
OCELOT_INLINE void countOnce(u64 amount) {
  asm volatile("tool.count.uni.u64 %0, %1;" ::"n"(Id), "l"(amount));
}
OCELOT_INLINE void add(const u64* cell, u64 amount) {
  asm volatile("tool.update.add.u64 %0, %1;" ::"l"(cell), "l"(amount) : "memory");
}
OCELOT_INLINE void addOnce(const u64* cell, u64 amount) {
  asm volatile("tool.update.add.uni.u64 %0, %1;" ::"l"(cell), "l"(amount) : "memory");
}
OCELOT_INLINE void raise(const u64* cell, u64 value) {
  asm volatile("tool.update.max.u64 %0, %1;" ::"l"(cell), "l"(value) : "memory");
}

/// `recall` reads and `keep` writes 64 bits that each thread keeps from site to site.
template <u32 Id>
OCELOT_INLINE u64 recall() {
  u64 value = 0;
  asm volatile("tool.recall.u64 %0, %1;" : "=l"(value) : "n"(Id));
  return value;
}
template <u32 Id>
OCELOT_INLINE void keep(u64 value) {
  asm volatile("tool.keep.u64 %0, %1;" ::"n"(Id), "l"(value));
}

/// The fields of a `warp::Footprint`, 8 bits each, lowest first. The second field counts distinct
/// accesses instead of bytes.
OCELOT_INLINE u64 footprint(u64 address, u32 bytes) {
  u64 fields = 0;
  asm volatile("tool.footprint.u64 %0, %1, %2;" : "=l"(fields) : "l"(address), "r"(bytes));
  return fields;
}
OCELOT_INLINE u32 conflicts(u32 address, u32 bytes, u32 isLoad) {
  u32 count = 0;
  asm volatile("tool.conflicts.u32 %0, %1, %2, %3;"
               : "=r"(count)
               : "r"(address), "r"(bytes), "r"(isLoad));
  return count;
}

}  // namespace ocelot::tool::detail
