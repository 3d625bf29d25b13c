#pragma once

#include <compare>
#include <cstdint>
#include <string>

namespace ocelot {

inline constexpr unsigned kWarpSize = 32;
inline constexpr unsigned kMaxBlockThreads = 1024;
inline constexpr unsigned kMaxBlockWarps = kMaxBlockThreads / kWarpSize;
/// The most thread blocks in a cluster, and the most unless the kernel opts in to more.
inline constexpr unsigned kMaxClusterBlocks = 16;
inline constexpr unsigned kPortableClusterBlocks = 8;
/// The number of the cluster's barrier in the kernel IR. It follows the thread block's own.
inline constexpr unsigned kClusterBarrier = 16;
/// Each warpgroup has a barrier for `wgmma.wait_group`, numbered from here on.
inline constexpr unsigned kFirstWarpgroupBarrier = kClusterBarrier + 1;

/// One bit for each lane of a warp.
using LaneMask = uint32_t;
inline constexpr LaneMask kAllLanes = ~LaneMask{0};

struct Dim3 {
  uint32_t x = 1;
  uint32_t y = 1;
  uint32_t z = 1;

  constexpr uint64_t volume() const { return uint64_t{x} * y * z; }
  constexpr uint32_t operator[](unsigned axis) const {
    if (axis == 0) return x;
    return axis == 1 ? y : z;
  }

  /// The coordinates of the point with this linear index; x varies fastest.
  constexpr Dim3 pointAt(uint64_t index) const {
    return {uint32_t(index % x), uint32_t(index / x % y), uint32_t(index / x / y)};
  }

  /// The linear index of a point.
  constexpr uint64_t indexOf(Dim3 point) const {
    return point.x + x * (point.y + uint64_t{y} * point.z);
  }

  /// The point with the next linear index.
  constexpr Dim3 after(Dim3 point) const {
    if (point.x + 1 < x) return {point.x + 1, point.y, point.z};
    return point.y + 1 < y ? Dim3{0, point.y + 1, point.z} : Dim3{0, 0, point.z + 1};
  }

  constexpr Dim3 operator+(Dim3 other) const { return {x + other.x, y + other.y, z + other.z}; }
  constexpr Dim3 operator-(Dim3 other) const { return {x - other.x, y - other.y, z - other.z}; }
  constexpr Dim3 operator*(Dim3 other) const { return {x * other.x, y * other.y, z * other.z}; }
  constexpr Dim3 operator/(Dim3 other) const { return {x / other.x, y / other.y, z / other.z}; }

  /// Such as `(1,0,0)`.
  std::string text() const;

  auto operator<=>(const Dim3&) const = default;
};

}  // namespace ocelot
