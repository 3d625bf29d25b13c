// The queries whose answers do not change during a run.

#include <fmt/core.h>
#include <sched.h>

#include <chrono>
#include <cstddef>
#include <cstring>
#include <span>

#include "libraries/nvml/session.h"
#include "ocelot/support/device_identity.h"
#include "runtime/library_call.h"

namespace ocelot::nvml {
namespace {

/// `nvmlDeviceArchitecture_t`
unsigned architectureOf(unsigned computeCapability) {
  constexpr auto kFirstCapabilities = std::to_array<std::pair<unsigned, unsigned>>(
      {{100, 10}, {90, 9}, {89, 8}, {80, 7}, {75, 6}, {70, 5}, {60, 4}});
  constexpr unsigned kMaxwell = 3;
  for (const auto& [first, architecture] : kFirstCapabilities)
    if (computeCapability >= first) return architecture;
  return kMaxwell;
}

/// The identifiers of the vendor and the product stay 0, since the device is not NVIDIA's.
PciInfo pciInfoOf(const Device& device) {
  PciInfo info{};
  info.bus = pciBusOf(device.index);
  copyText(fmt::format("0000:{:02X}:00.0", info.bus), info.shortBusId.data(),
           info.shortBusId.size());
  copyText(fmt::format("00000000:{:02X}:00.0", info.bus), info.busId.data(), info.busId.size());
  return info;
}

}  // namespace

extern "C" {

Status nvmlDeviceGetIndex(const Device* device, unsigned* index) {
  return withDevice(device, [&](const Settings&) { out(index) = device->index; });
}
OCELOT_NVML_ALIAS(nvmlDeviceGetMinorNumber, nvmlDeviceGetIndex);

Status nvmlDeviceGetName(const Device* device, char* name, unsigned length) {
  return withDevice(
      device, [&](const Settings& settings) { copyText(deviceNameOf(settings), name, length); });
}

Status nvmlDeviceGetUUID(const Device* device, char* uuid, unsigned length) {
  return withDevice(device, [&](const Settings&) {
    copyText(uuidText(deviceUuidOf(device->index)), uuid, length);
  });
}

Status nvmlDeviceGetPciInfo_v3(const Device* device, PciInfo* info) {
  return withDevice(device, [&](const Settings&) { out(info) = pciInfoOf(*device); });
}

Status nvmlDeviceGetPciInfo_v2(const Device* device, PciInfo* info) {
  return withDevice(device, [&](const Settings&) {
    const PciInfo whole = pciInfoOf(*device);
    std::memcpy(&out(info), &whole, offsetof(PciInfo, busId));
  });
}
OCELOT_NVML_ALIAS(nvmlDeviceGetPciInfo, nvmlDeviceGetPciInfo_v2);

Status nvmlDeviceGetCudaComputeCapability(const Device* device, int* major, int* minor) {
  return withDevice(device, [&](const Settings&) {
    const unsigned capability = runtime::statusOfDevice(device->index).computeCapability;
    out(major) = int(capability / 10);
    out(minor) = int(capability % 10);
  });
}

Status nvmlDeviceGetArchitecture(const Device* device, unsigned* architecture) {
  return withDevice(device, [&](const Settings&) {
    out(architecture) = architectureOf(runtime::statusOfDevice(device->index).computeCapability);
  });
}

Status nvmlDeviceGetMemoryBusWidth(const Device* device, unsigned* bits) {
  return withDevice(
      device, [&](const Settings& settings) { out(bits) = deviceModelOf(settings).memoryBusBits; });
}

Status nvmlDeviceGetClockInfo(const Device* device, unsigned type, unsigned* megahertz) {
  return withDevice(device, [&](const Settings& settings) {
    require(type <= kVideoClock);
    require(type != kVideoClock, Status::NotSupported);
    const DeviceModel& model = deviceModelOf(settings);
    out(megahertz) = type == kMemoryClock ? model.memoryClockMegahertz : model.clockMegahertz;
  });
}
OCELOT_NVML_ALIAS(nvmlDeviceGetMaxClockInfo, nvmlDeviceGetClockInfo);
OCELOT_NVML_ALIAS(nvmlDeviceGetApplicationsClock, nvmlDeviceGetClockInfo);
OCELOT_NVML_ALIAS(nvmlDeviceGetDefaultApplicationsClock, nvmlDeviceGetClockInfo);

Status nvmlDeviceGetCurrPcieLinkGeneration(const Device* device, unsigned* generation) {
  return withDevice(device, [&](const Settings& settings) {
    out(generation) = deviceModelOf(settings).pcieGeneration;
  });
}
OCELOT_NVML_ALIAS(nvmlDeviceGetMaxPcieLinkGeneration, nvmlDeviceGetCurrPcieLinkGeneration);

Status nvmlDeviceGetCurrPcieLinkWidth(const Device* device, unsigned* lanes) {
  return answer(device, lanes, 16);
}
OCELOT_NVML_ALIAS(nvmlDeviceGetMaxPcieLinkWidth, nvmlDeviceGetCurrPcieLinkWidth);

// UCX, and so Open MPI, prints an error to standard output if this fails.
Status nvmlDeviceGetGpuFabricInfo(const Device* device, FabricInfo* info) {
  return withDevice(device, [&](const Settings&) { out(info) = {}; });
}

Status nvmlDeviceGetGpuFabricInfoV(const Device* device, VersionedFabricInfo* info) {
  return withDevice(device, [&](const Settings&) {
    constexpr unsigned kSizeInVersion = 0xFFFFFF;
    require((out(info).version & kSizeInVersion) >= sizeof *info, Status::ArgumentVersionMismatch);
    *info = {.version = info->version, .info{}};
  });
}

// XLA logs an error for each device whose NVLinks it cannot count.
Status nvmlDeviceGetFieldValues(const Device* device, int count, FieldValue* values) {
  return withDevice(device, [&](const Settings&) {
    require(count >= 0, Status::InvalidArgument);
    const auto now = std::chrono::system_clock::now().time_since_epoch();
    for (FieldValue& each : std::span(&out(values), size_t(count)))
      each = {.field = each.field,
              .scope = each.scope,
              .microsecondsSince1970 = now / std::chrono::microseconds(1),
              .type = FieldValue::kUnsignedType,
              .status =
                  each.field == FieldValue::kNvLinkCount ? Status::Success : Status::NotSupported};
  });
}

// For each of these, 0 is the truth: the default compute mode, the highest performance state, an
// unknown brand, and a feature that is off.
Status nvmlDeviceGetComputeMode(const Device* device, unsigned* mode) {
  return answer(device, mode, 0);
}
OCELOT_NVML_ALIAS(nvmlDeviceGetPerformanceState, nvmlDeviceGetComputeMode);
OCELOT_NVML_ALIAS(nvmlDeviceGetPowerState, nvmlDeviceGetComputeMode);
OCELOT_NVML_ALIAS(nvmlDeviceGetBrand, nvmlDeviceGetComputeMode);
OCELOT_NVML_ALIAS(nvmlDeviceGetPersistenceMode, nvmlDeviceGetComputeMode);
OCELOT_NVML_ALIAS(nvmlDeviceGetDisplayMode, nvmlDeviceGetComputeMode);
OCELOT_NVML_ALIAS(nvmlDeviceGetDisplayActive, nvmlDeviceGetComputeMode);
OCELOT_NVML_ALIAS(nvmlDeviceGetMultiGpuBoard, nvmlDeviceGetComputeMode);
OCELOT_NVML_ALIAS(nvmlDeviceGetVirtualizationMode, nvmlDeviceGetComputeMode);
OCELOT_NVML_ALIAS(nvmlDeviceIsMigDeviceHandle, nvmlDeviceGetComputeMode);
OCELOT_NVML_ALIAS(nvmlDeviceGetMaxMigDeviceCount, nvmlDeviceGetComputeMode);

// Any device can reach the memory of any other, although not through NVLink.
Status nvmlDeviceGetP2PStatus(const Device* device, const Device* peer, unsigned capability,
                              unsigned* status) {
  constexpr unsigned kNvLink = 2;
  constexpr unsigned kLastCapability = 4;
  constexpr unsigned kPeerNotSupported = 5;
  if (const Status ofPeer = withDevice(peer, [](const Settings&) {}); ofPeer != Status::Success)
    return ofPeer;
  if (capability > kLastCapability) return Status::InvalidArgument;
  return answer(device, status, capability == kNvLink ? kPeerNotSupported : 0);
}

// Every core that the process may use is equally near.
Status nvmlDeviceGetCpuAffinity(const Device* device, unsigned words, uint64_t* cores) {
  return withDevice(device, [&](const Settings&) {
    require(words != 0);
    cpu_set_t allowed{};
    require(::sched_getaffinity(0, sizeof allowed, &allowed) == 0, Status::Unknown);
    std::fill_n(&out(cores), words, 0);
    std::memcpy(cores, &allowed, std::min(sizeof allowed, words * sizeof *cores));
  });
}

}  // extern "C"

}  // namespace ocelot::nvml
