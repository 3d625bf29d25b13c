// The queries about hardware that the device lacks. They return NVML_ERROR_NOT_SUPPORTED and print
// nothing, as they do for a GPU without the feature. Each takes a device first, and reads none of
// its other arguments.

#include "libraries/nvml/session.h"

#define OCELOT_NVML_ABSENT(name) \
  extern "C" Status name(const Device* device) { return refuseQueryOf(device); }

namespace ocelot::nvml {
namespace {

Status refuseQueryOf(const Device* device) {
  return withDevice(device, [](const Settings&) { throw Failure(Status::NotSupported); });
}

}  // namespace

// Sensors, fans and power
OCELOT_NVML_ABSENT(nvmlDeviceGetTemperature)
OCELOT_NVML_ABSENT(nvmlDeviceGetTemperatureV)
OCELOT_NVML_ABSENT(nvmlDeviceGetTemperatureThreshold)
OCELOT_NVML_ABSENT(nvmlDeviceGetFanSpeed)
OCELOT_NVML_ABSENT(nvmlDeviceGetFanSpeed_v2)
OCELOT_NVML_ABSENT(nvmlDeviceGetNumFans)
OCELOT_NVML_ABSENT(nvmlDeviceGetPowerUsage)
OCELOT_NVML_ABSENT(nvmlDeviceGetTotalEnergyConsumption)
OCELOT_NVML_ABSENT(nvmlDeviceGetEnforcedPowerLimit)
OCELOT_NVML_ABSENT(nvmlDeviceGetPowerManagementMode)
OCELOT_NVML_ABSENT(nvmlDeviceGetPowerManagementLimit)
OCELOT_NVML_ABSENT(nvmlDeviceGetPowerManagementDefaultLimit)
OCELOT_NVML_ABSENT(nvmlDeviceGetPowerManagementLimitConstraints)

// Clock control
OCELOT_NVML_ABSENT(nvmlDeviceGetClock)
OCELOT_NVML_ABSENT(nvmlDeviceGetSupportedGraphicsClocks)
OCELOT_NVML_ABSENT(nvmlDeviceGetSupportedMemoryClocks)
OCELOT_NVML_ABSENT(nvmlDeviceGetCurrentClocksEventReasons)
OCELOT_NVML_ABSENT(nvmlDeviceGetCurrentClocksThrottleReasons)
OCELOT_NVML_ABSENT(nvmlDeviceGetViolationStatus)

// NVLink and the buses
OCELOT_NVML_ABSENT(nvmlDeviceGetNvLinkState)
OCELOT_NVML_ABSENT(nvmlDeviceGetNvLinkVersion)
OCELOT_NVML_ABSENT(nvmlDeviceGetNvLinkCapability)
OCELOT_NVML_ABSENT(nvmlDeviceGetNvLinkRemoteDeviceType)
OCELOT_NVML_ABSENT(nvmlDeviceGetNvLinkRemotePciInfo)
OCELOT_NVML_ABSENT(nvmlDeviceGetNvLinkRemotePciInfo_v2)
OCELOT_NVML_ABSENT(nvmlDeviceGetC2cModeInfoV)
OCELOT_NVML_ABSENT(nvmlDeviceGetPlatformInfo)
OCELOT_NVML_ABSENT(nvmlDeviceGetPcieThroughput)
OCELOT_NVML_ABSENT(nvmlDeviceGetPcieReplayCounter)
OCELOT_NVML_ABSENT(nvmlDeviceGetPcieSpeed)
OCELOT_NVML_ABSENT(nvmlDeviceGetBAR1MemoryInfo)
OCELOT_NVML_ABSENT(nvmlDeviceGetTopologyCommonAncestor)
OCELOT_NVML_ABSENT(nvmlDeviceGetNumaNodeId)
OCELOT_NVML_ABSENT(nvmlDeviceGetMemoryAffinity)

// Error correction
OCELOT_NVML_ABSENT(nvmlDeviceGetEccMode)
OCELOT_NVML_ABSENT(nvmlDeviceGetTotalEccErrors)
OCELOT_NVML_ABSENT(nvmlDeviceGetMemoryErrorCounter)
OCELOT_NVML_ABSENT(nvmlDeviceGetRetiredPages)
OCELOT_NVML_ABSENT(nvmlDeviceGetRemappedRows)

// Partitions
OCELOT_NVML_ABSENT(nvmlDeviceGetMigMode)
OCELOT_NVML_ABSENT(nvmlDeviceGetMigDeviceHandleByIndex)
OCELOT_NVML_ABSENT(nvmlDeviceGetAttributes_v2)

// Video engines
OCELOT_NVML_ABSENT(nvmlDeviceGetEncoderUtilization)
OCELOT_NVML_ABSENT(nvmlDeviceGetDecoderUtilization)

// The board and its firmware
OCELOT_NVML_ABSENT(nvmlDeviceGetSerial)
OCELOT_NVML_ABSENT(nvmlDeviceGetBoardId)
OCELOT_NVML_ABSENT(nvmlDeviceGetBoardPartNumber)
OCELOT_NVML_ABSENT(nvmlDeviceGetVbiosVersion)
OCELOT_NVML_ABSENT(nvmlDeviceGetInforomVersion)
OCELOT_NVML_ABSENT(nvmlDeviceGetNumGpuCores)

// The driver's counters
OCELOT_NVML_ABSENT(nvmlDeviceGetAccountingMode)
OCELOT_NVML_ABSENT(nvmlDeviceGetProcessUtilization)
OCELOT_NVML_ABSENT(nvmlDeviceGetSamples)

}  // namespace ocelot::nvml
