#pragma once

// The part of the NVIDIA Management Library's binary interface that nvidia-smi shares with Ocelot's
// libnvidia-ml.so.1. The layouts and numbers are NVML's, and the names of the types are ours.

#include <array>
#include <cstdint>

namespace ocelot::nvml {

/// `nvmlReturn_t`
enum class Status : int {  // NOLINT(performance-enum-size)
  Success = 0,
  Uninitialized = 1,
  InvalidArgument = 2,
  NotSupported = 3,
  NotFound = 6,
  InsufficientSize = 7,
  DriverNotLoaded = 9,
  ArgumentVersionMismatch = 25,
  Unknown = 999,
};

/// What an `nvmlDevice_t` points to.
struct Device;

/// `nvmlClockType_t`
inline constexpr unsigned kGraphicsClock = 0;
inline constexpr unsigned kMultiprocessorClock = 1;
inline constexpr unsigned kMemoryClock = 2;
inline constexpr unsigned kVideoClock = 3;

/// `nvmlMemory_v2_t`
struct MemoryInfo {
  static constexpr unsigned kVersion = 0x02000028;

  unsigned version = kVersion;
  uint64_t total = 0;
  uint64_t reserved = 0;
  uint64_t free = 0;
  uint64_t used = 0;
};

/// `nvmlPciInfo_t`. The older versions of its function fill in only what precedes `busId`.
struct PciInfo {
  std::array<char, 16> shortBusId;
  unsigned domain;
  unsigned bus;
  unsigned device;
  unsigned pciDeviceId;
  unsigned pciSubsystemId;
  std::array<char, 32> busId;
};

/// `nvmlUtilization_t`, in percent.
struct Utilization {
  unsigned gpu;
  unsigned memory;
};

/// `nvmlFieldValue_t`
struct FieldValue {
  static constexpr unsigned kNvLinkCount = 91;
  static constexpr unsigned kUnsignedType = 1;

  unsigned field = 0;
  unsigned scope = 0;
  int64_t microsecondsSince1970 = 0;
  int64_t latency = 0;
  unsigned type = 0;
  Status status = Status::Success;
  uint64_t value = 0;
};

/// `nvmlGpuFabricInfo_t`. A state of 0 says that the device is part of no fabric.
struct FabricInfo {
  std::array<uint8_t, 16> cluster{};
  Status status = Status::Success;
  unsigned clique = 0;
  uint8_t state = 0;
};

/// The start of each version of `nvmlGpuFabricInfoV_t`.
struct VersionedFabricInfo {
  unsigned version = 0;
  FabricInfo info;
  unsigned healthMask = 0;
};

extern "C" {

Status nvmlInit_v2();
const char* nvmlErrorString(Status status);
Status nvmlSystemGetDriverVersion(char* version, unsigned length);
Status nvmlSystemGetNVMLVersion(char* version, unsigned length);
Status nvmlSystemGetCudaDriverVersion_v2(int* version);

Status nvmlDeviceGetCount_v2(unsigned* count);
Status nvmlDeviceGetHandleByIndex_v2(unsigned index, const Device** device);
Status nvmlDeviceGetHandleByUUID(const char* uuid, const Device** device);
Status nvmlDeviceGetHandleByPciBusId_v2(const char* busId, const Device** device);

Status nvmlDeviceGetIndex(const Device* device, unsigned* index);
Status nvmlDeviceGetName(const Device* device, char* name, unsigned length);
Status nvmlDeviceGetUUID(const Device* device, char* uuid, unsigned length);
Status nvmlDeviceGetPciInfo_v3(const Device* device, PciInfo* info);
Status nvmlDeviceGetCudaComputeCapability(const Device* device, int* major, int* minor);
Status nvmlDeviceGetCurrPcieLinkGeneration(const Device* device, unsigned* generation);
Status nvmlDeviceGetCurrPcieLinkWidth(const Device* device, unsigned* lanes);
Status nvmlDeviceGetClockInfo(const Device* device, unsigned type, unsigned* megahertz);

Status nvmlDeviceGetMemoryInfo_v2(const Device* device, MemoryInfo* memory);
Status nvmlDeviceGetUtilizationRates(const Device* device, Utilization* utilization);

}  // extern "C"

}  // namespace ocelot::nvml
