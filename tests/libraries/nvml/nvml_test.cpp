// NVML must say what CUDA does. These tests run with three devices, of which CUDA sees 2 and 0.

#include "libraries/nvml/nvml.h"

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

namespace ocelot::nvml {
namespace {

// The sizes of NVIDIA's structures. The version of one has its size in its low bits.
static_assert(sizeof(PciInfo) == 68 && sizeof(MemoryInfo) == (MemoryInfo::kVersion & 0xFFFFFF));

/// Calls a function as PyTorch and nvidia-ml-py do.
template <class... Arguments>
Status callByName(const char* name, Arguments... arguments) {
  void* function = ::dlsym(::dlopen("libnvidia-ml.so.1", RTLD_NOW), name);
  if (function == nullptr) return Status::Unknown;
  return reinterpret_cast<Status (*)(Arguments...)>(function)(arguments...);
}

class Nvml : public testing::Test {
 protected:
  void SetUp() override { ASSERT_EQ(nvmlInit_v2(), Status::Success); }
  void TearDown() override { EXPECT_EQ(callByName("nvmlShutdown"), Status::Success); }

  static const Device* deviceAt(unsigned index) {
    const Device* device = nullptr;
    EXPECT_EQ(nvmlDeviceGetHandleByIndex_v2(index, &device), Status::Success);
    return device;
  }

  static MemoryInfo memoryAt(unsigned index) {
    MemoryInfo memory;
    EXPECT_EQ(nvmlDeviceGetMemoryInfo_v2(deviceAt(index), &memory), Status::Success);
    return memory;
  }
};

// It comes first, since no test before it may have used CUDA.
TEST_F(Nvml, LeavesAProcessFreeToFork) {
  int major = 0;
  int minor = 0;
  ASSERT_EQ(nvmlDeviceGetCudaComputeCapability(deviceAt(0), &major, &minor), Status::Success);
  EXPECT_EQ(memoryAt(0).used, 0);
  if (::fork() == 0) {
    int inCuda = 0;
    cudaDeviceGetAttribute(&inCuda, cudaDevAttrComputeCapabilityMajor, 0);
    ::_exit(10 * inCuda + minor);
  }
  int status = 0;
  ::wait(&status);
  EXPECT_EQ(WEXITSTATUS(status), 10 * major + minor);
}

TEST_F(Nvml, DescribesTheDeviceThatCudaDoes) {
  unsigned count = 0;
  EXPECT_EQ(nvmlDeviceGetCount_v2(&count), Status::Success);
  EXPECT_EQ(count, 3);
  cudaDeviceProp properties{};
  ASSERT_EQ(cudaGetDeviceProperties(&properties, 0), cudaSuccess);

  std::array<char, 96> text{};
  const Device* device = nullptr;
  ASSERT_EQ(cudaDeviceGetPCIBusId(text.data(), text.size(), 0), cudaSuccess);
  EXPECT_EQ(nvmlDeviceGetHandleByPciBusId_v2(text.data(), &device), Status::Success);
  ASSERT_EQ(device, deviceAt(2));
  PciInfo pci{};
  int ordinal = -1;
  EXPECT_EQ(nvmlDeviceGetPciInfo_v3(deviceAt(0), &pci), Status::Success);
  EXPECT_EQ(cudaDeviceGetByPCIBusId(&ordinal, pci.busId.data()), cudaSuccess);
  EXPECT_EQ(ordinal, 1);

  EXPECT_EQ(nvmlDeviceGetName(device, text.data(), text.size()), Status::Success);
  EXPECT_STREQ(text.data(), properties.name);
  EXPECT_EQ(nvmlDeviceGetUUID(device, text.data(), text.size()), Status::Success);
  std::string digits = &text[4];
  std::erase(digits, '-');
  for (size_t at = 0; at < sizeof properties.uuid; ++at)
    EXPECT_EQ(char(std::stoi(digits.substr(2 * at, 2), nullptr, 16)), properties.uuid.bytes[at]);

  int kilohertz = 0;
  unsigned megahertz = 0;
  EXPECT_EQ(cudaDeviceGetAttribute(&kilohertz, cudaDevAttrClockRate, 0), cudaSuccess);
  EXPECT_EQ(nvmlDeviceGetClockInfo(device, kMultiprocessorClock, &megahertz), Status::Success);
  EXPECT_EQ(1000 * megahertz, kilohertz);
  int ofCuda = 0;
  int ofNvml = 1;
  cudaDriverGetVersion(&ofCuda);
  nvmlSystemGetCudaDriverVersion_v2(&ofNvml);
  EXPECT_EQ(ofNvml, ofCuda);
}

TEST_F(Nvml, CountsTheMemoryOfThisProcess) {
  constexpr size_t kSize = 8 << 20;
  void* allocation = nullptr;
  ASSERT_EQ(cudaMalloc(&allocation, kSize), cudaSuccess);
  size_t free = 0;
  size_t total = 0;
  ASSERT_EQ(cudaMemGetInfo(&free, &total), cudaSuccess);
  const MemoryInfo memory = memoryAt(2);
  EXPECT_EQ(memory.total, total);
  EXPECT_EQ(memory.free, free);
  EXPECT_EQ(memory.used, kSize);
  EXPECT_EQ(memory.reserved + memory.used + memory.free, total);
  EXPECT_EQ(memoryAt(0).used, 0);
  std::array<uint64_t, 3> older{};
  EXPECT_EQ(callByName("nvmlDeviceGetMemoryInfo", deviceAt(2), older.data()), Status::Success);
  EXPECT_EQ(older, (std::array<uint64_t, 3>{total, free, total - free}));

  constexpr const char* kList = "nvmlDeviceGetComputeRunningProcesses";
  unsigned count = 0;
  std::array<uint64_t, 2> process{};
  EXPECT_EQ(callByName(kList, deviceAt(2), &count, nullptr), Status::InsufficientSize);
  EXPECT_EQ(callByName(kList, deviceAt(2), &count, process.data()), Status::Success);
  EXPECT_EQ(pid_t(process[0]), ::getpid());
  EXPECT_EQ(process[1], kSize);
  EXPECT_EQ(callByName(kList, deviceAt(1), &count, process.data()), Status::Success);
  EXPECT_EQ(count, 0);
  EXPECT_EQ(cudaFree(allocation), cudaSuccess);
}

TEST_F(Nvml, SaysWhatTheDeviceLacks) {
  unsigned value = 0;
  for (const char* name : {"nvmlDeviceGetNvLinkState", "nvmlDeviceGetNvLinkRemoteDeviceType",
                           "nvmlDeviceGetNvLinkRemotePciInfo_v2", "nvmlDeviceGetTemperature"})
    EXPECT_EQ(callByName(name, deviceAt(0), 0U, &value), Status::NotSupported) << name;
}

TEST_F(Nvml, SaysThatTheDeviceIsInNoFabric) {
  constexpr unsigned kSecondVersion = 0x02000024;
  FabricInfo plain{.state = 3};
  VersionedFabricInfo versioned{.version = kSecondVersion, .info = plain};
  EXPECT_EQ(callByName("nvmlDeviceGetGpuFabricInfo", deviceAt(0), &plain), Status::Success);
  EXPECT_EQ(callByName("nvmlDeviceGetGpuFabricInfoV", deviceAt(0), &versioned), Status::Success);
  EXPECT_EQ(plain.state, 0);
  EXPECT_EQ(versioned.info.state, 0);
}

TEST_F(Nvml, AnswersEachFieldOnItsOwn) {
  std::array<FieldValue, 2> values{{{.field = 1}, {.field = FieldValue::kNvLinkCount, .value = 7}}};
  EXPECT_EQ(callByName("nvmlDeviceGetFieldValues", deviceAt(0), 2, values.data()), Status::Success);
  EXPECT_EQ(values[0].status, Status::NotSupported);
  EXPECT_EQ(values[1].status, Status::Success);
  EXPECT_EQ(values[1].value, 0);
}

TEST_F(Nvml, RefusesBadArguments) {
  const Device* device = nullptr;
  std::array<char, 8> text{};
  MemoryInfo unversioned{.version = 0};
  EXPECT_EQ(nvmlDeviceGetHandleByIndex_v2(3, &device), Status::InvalidArgument);
  EXPECT_EQ(nvmlDeviceGetHandleByPciBusId_v2("0000:09:00.0", &device), Status::NotFound);
  EXPECT_EQ(nvmlDeviceGetHandleByPciBusId_v2("bus", &device), Status::InvalidArgument);
  EXPECT_EQ(nvmlDeviceGetHandleByUUID("GPU-0", &device), Status::NotFound);
  EXPECT_EQ(nvmlDeviceGetName(nullptr, text.data(), text.size()), Status::InvalidArgument);
  EXPECT_EQ(nvmlDeviceGetName(deviceAt(0), text.data(), text.size()), Status::InsufficientSize);
  EXPECT_EQ(nvmlDeviceGetIndex(deviceAt(0), nullptr), Status::InvalidArgument);
  EXPECT_EQ(nvmlDeviceGetMemoryInfo_v2(deviceAt(0), &unversioned), Status::ArgumentVersionMismatch);
}

TEST(NvmlSessions, Nest) {
  unsigned count = 0;
  EXPECT_EQ(nvmlDeviceGetCount_v2(&count), Status::Uninitialized);
  EXPECT_EQ(callByName("nvmlInit"), Status::Success);
  EXPECT_EQ(callByName("nvmlInitWithFlags", 0U), Status::Success);
  EXPECT_EQ(callByName("nvmlShutdown"), Status::Success);
  EXPECT_EQ(nvmlDeviceGetCount_v2(&count), Status::Success);
  EXPECT_EQ(callByName("nvmlShutdown"), Status::Success);
  EXPECT_EQ(callByName("nvmlShutdown"), Status::Uninitialized);
}

}  // namespace
}  // namespace ocelot::nvml
