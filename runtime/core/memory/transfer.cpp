#include "runtime/core/memory/transfer.h"

#include <cstring>

#include "runtime/core/memory/on_gpu.h"
#include "runtime/core/observe/examiner.h"
#include "runtime/core/platform.h"

namespace ocelot::runtime {
namespace {

/// `a * b + c`, which must not overflow.
size_t multiplyAdd(size_t a, size_t b, size_t c = 0) {
  require(!__builtin_mul_overflow(a, b, &a) && !__builtin_add_overflow(a, c, &a));
  return a;
}

bool fits(size_t start, size_t size, size_t limit) {
  return start <= limit && size <= limit - start;
}

Rows rowsIn(const cudaPitchedPtr& memory, cudaPos position, Extent extent) {
  const bool isOneRow = extent.height == 1 && extent.depth == 1 && position.y == 0;
  require(fits(position.x, extent.width, memory.pitch) || (isOneRow && memory.pitch == 0),
          cudaErrorInvalidPitchValue);
  const bool isOneSlice = extent.depth == 1 && position.z == 0;
  require(memory.ptr != nullptr && (isOneSlice || fits(position.y, extent.height, memory.ysize)));
  const size_t slicePitch = isOneSlice ? 0 : multiplyAdd(memory.pitch, memory.ysize);
  const size_t offset =
      multiplyAdd(position.z, slicePitch, multiplyAdd(position.y, memory.pitch, position.x));
  return {static_cast<std::byte*>(memory.ptr) + offset, memory.pitch, slicePitch};
}

Rows rowsIn(const Array& array, cudaPos position, Extent extent) {
  const emulator::Image& image = array.image();
  const size_t column = multiplyAdd(position.x, array.format.bytes());
  require(fits(column, extent.width, image.rowPitch) &&
          fits(position.y, extent.height, image.size[1]) &&
          fits(position.z, extent.depth, image.size[2]));
  const Rows whole{image.data + column, image.rowPitch, image.slicePitch};
  return {whole.at(position.y, position.z), image.rowPitch, image.slicePitch};
}

bool isKnown(const Memory& memory, const Rows& rows, Extent extent, bool isWritten) {
  const size_t size = multiplyAdd(extent.depth - 1, rows.slicePitch,
                                  multiplyAdd(extent.height - 1, rows.rowPitch, extent.width));
  for (Listener* listener : memory.listeners)
    listener->onRangeRequested(rows.start, size, isWritten);
  return memory.holds(rows.start, size);
}

[[noreturn]] void refuseHostPointer(const Platform& platform, const Rows& rows, Extent extent,
                                    bool isWritten) {
  if (platform.examiner) platform.examiner->onHostPointer(rows.start, extent.bytes(), isWritten);
  throw CudaError(cudaErrorInvalidValue);
}

void requireWritable(const Memory& memory, const void* target) {
  const std::optional<Allocation> allocation = memory.find(target);
  require(!allocation || allocation->kind != Allocation::Kind::Mapped ||
          allocation->flags == cudaMemAccessFlagsProtReadWrite);
}

void fillRow(const Fill& fill, std::byte* start) {
  const size_t count = fill.extent.width / fill.elementSize;
  switch (fill.elementSize) {
  case 1: std::memset(start, int(fill.value), count); break;
  case 2: std::fill_n(reinterpret_cast<uint16_t*>(start), count, uint16_t(fill.value)); break;
  default: std::fill_n(reinterpret_cast<uint32_t*>(start), count, fill.value);
  }
}

Fill planFill(const Platform& platform, const cudaPitchedPtr& to, Extent extent, uint32_t value,
              unsigned elementSize) {
  Fill fill{{}, extent, value, elementSize};
  if (extent.isEmpty()) return fill;
  fill.to = rowsIn(to, {}, extent);
  if (!isKnown(platform.memory, fill.to, extent, true))
    refuseHostPointer(platform, fill.to, extent, true);
  fill.memory = &platform.memory;
  requireWritable(platform.memory, to.ptr);
  return fill;
}

}  // namespace

cudaMemcpy3DParms rowsRequest(void* to, size_t toPitch, const void* from, size_t fromPitch,
                              Extent extent, cudaMemcpyKind kind) {
  cudaMemcpy3DParms request{};
  request.srcPtr = {const_cast<void*>(from), fromPitch, extent.width, extent.height};
  request.dstPtr = {to, toPitch, extent.width, extent.height};
  request.extent = {extent.width, extent.height, extent.depth};
  request.kind = kind;
  return request;
}

Copy Copy::plan(const Platform& platform, const cudaMemcpy3DParms& request) {
  require(request.kind <= cudaMemcpyDefault, cudaErrorInvalidMemcpyDirection);
  const auto arrayOf = [&](cudaArray_t array, const cudaPitchedPtr& memory) -> const Array* {
    require(array == nullptr || memory.ptr == nullptr);
    return array != nullptr ? platform.arrays.find(array) : nullptr;
  };
  const Array* target = arrayOf(request.dstArray, request.dstPtr);
  const Array* source = arrayOf(request.srcArray, request.srcPtr);
  const Array* either = target != nullptr ? target : source;
  const size_t elementSize = either != nullptr ? either->format.bytes() : 1;
  require(source == nullptr || source->format.bytes() == elementSize);

  Copy copy{.request = request,
            .extent = {multiplyAdd(request.extent.width, elementSize), request.extent.height,
                       request.extent.depth}};
  if (copy.extent.isEmpty()) return copy;
  copy.to = target != nullptr ? rowsIn(*target, request.dstPos, copy.extent)
                              : rowsIn(request.dstPtr, request.dstPos, copy.extent);
  copy.from = source != nullptr ? rowsIn(*source, request.srcPos, copy.extent)
                                : rowsIn(request.srcPtr, request.srcPos, copy.extent);
  copy.isTargetPageable = !isKnown(platform.memory, copy.to, copy.extent, true);
  copy.isSourcePageable = !isKnown(platform.memory, copy.from, copy.extent, false);
  copy.memory = &platform.memory;

  const bool isOnDevice = request.kind == cudaMemcpyDeviceToDevice;
  if (copy.isSourcePageable && (isOnDevice || request.kind == cudaMemcpyDeviceToHost))
    refuseHostPointer(platform, copy.from, copy.extent, false);
  if (copy.isTargetPageable && (isOnDevice || request.kind == cudaMemcpyHostToDevice))
    refuseHostPointer(platform, copy.to, copy.extent, true);
  requireWritable(platform.memory, copy.to.start);
  return copy;
}

void Copy::perform() const {
  const Clock::time_point began = Clock::now();
  if (memory != nullptr && memory->gpu != nullptr && !(isSourcePageable && isTargetPageable)) {
    performOnGpu(*memory->gpu, *this);
  } else {
    forEachRow(extent, [this](size_t row, size_t slice) {
      std::memmove(to.at(row, slice), from.at(row, slice), extent.width);
    });
  }
  if (memory != nullptr)
    for (Listener* listener : memory->listeners) listener->onCopy(*this, began);
}

Fill Fill::plan(const Platform& platform, const cudaMemsetParams& request) {
  const unsigned size = request.elementSize;
  require(size == 1 || size == 2 || size == 4);
  const size_t pitch = request.height > 1 ? request.pitch : 0;
  require((reinterpret_cast<uintptr_t>(request.dst) | pitch) % size == 0);
  return planFill(platform, {request.dst, pitch, 0, 0},
                  {multiplyAdd(request.width, size), request.height}, request.value, size);
}

Fill Fill::plan(const Platform& platform, const cudaPitchedPtr& to, int byte, cudaExtent extent) {
  return planFill(platform, to, {extent.width, extent.height, extent.depth}, uint8_t(byte), 1);
}

void Fill::perform() const {
  const Clock::time_point began = Clock::now();
  if (memory != nullptr && memory->gpu != nullptr) {
    performOnGpu(*memory->gpu, *this);
  } else {
    forEachRow(extent, [this](size_t row, size_t slice) { fillRow(*this, to.at(row, slice)); });
  }
  if (memory != nullptr)
    for (Listener* listener : memory->listeners) listener->onFill(*this, began);
}

}  // namespace ocelot::runtime
