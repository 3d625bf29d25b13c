#include "runtime/core/memory/memory.h"

#include <sys/mman.h>

#include <algorithm>

#include "ocelot/support/bits.h"
#include "ocelot/support/error.h"
#include "ocelot/support/memory_limits.h"
#include "runtime/core/base/handles.h"
#include "runtime/core/memory/gpu_allocation.h"
#include "runtime/devices/gpu/gpu.h"

namespace ocelot::runtime {
namespace {

using Kind = Allocation::Kind;

constexpr uint64_t kAlignment = 512;
/// CUDA promises less, but a GPU starts an allocation of this size on a page, and Taichi for one
/// depends on that.
constexpr uint64_t kMinSizeOnOwnPage = 1 << 20;
constexpr uint64_t kSmallestPage = 4096;
constexpr uint64_t kGrowth = uint64_t{2} << 20;
/// This many bytes on each side of any allocation are accessible. Real programs read a row past
/// either end of an array, which goes unnoticed within a GPU's large pages.
constexpr uint64_t kMargin = uint64_t{1} << 20;
/// Freeing at least this much returns the pages to the system. Smaller allocations keep theirs,
/// which the next allocation will probably reuse.
constexpr uint64_t kMinSizeToDiscard = uint64_t{64} << 20;
/// The reservation is this many times the devices' memory, to leave room for pinned memory and
/// fragmentation.
constexpr uint64_t kAddressesPerByte = 3;

constexpr uint64_t kMinRedZone = uint64_t{16} << 10;
constexpr uint64_t kMaxRedZone = uint64_t{16} << 20;

}  // namespace

Memory::Memory(uint64_t total, int devices, Gpu* owner, const Observers& attached)
    : gpu(owner),
      observers(attached),
      total_(total),
      hasRedZones_(attached.needs.redZones),
      reservation_(2 * affordableGuardSize(kGuardSize) + kAddressesPerByte * total),
      free_(reinterpret_cast<uintptr_t>(reservation_.start()) + affordableGuardSize(kGuardSize) +
                kMargin,
            kAddressesPerByte * total - 2 * kMargin),
      usedByDevice_(devices),
      openEnd_(affordableGuardSize(kGuardSize)) {
  ::madvise(reservation_.start(), reservation_.size(), MADV_HUGEPAGE);
}

uint64_t Memory::available(int device) const {
  size_t onGpu = total_;
  if (size_t all = 0; gpu != nullptr) gpu->driver.cuMemGetInfo(&onGpu, &all);
  const std::scoped_lock lock(mutex_);
  return std::min<uint64_t>(onGpu, capacity() - usedByDevice_[device]);
}

void Memory::charge(int device, uint64_t size) {
  const std::scoped_lock lock(mutex_);
  require(size <= capacity() - usedByDevice_[device], cudaErrorMemoryAllocation);
  usedByDevice_[device] += size;
}

void Memory::refund(int device, uint64_t size) {
  const std::scoped_lock lock(mutex_);
  usedByDevice_[device] -= size;
}

uint64_t Memory::offsetOf(const void* address) const {
  return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(reservation_.start());
}

uint64_t& Memory::usedBy(const Allocation& allocation) {
  return allocation.isOnHost() ? usedByHost_ : usedByDevice_[allocation.device];
}

// The size with the gap that follows it. Even without red zones there is a small gap, which keeps
// arrays whose sizes are powers of two out of the same cache sets.
uint64_t Memory::footprintOf(uint64_t size) const {
  if (!hasRedZones_) return alignUp(size + kAlignment, kAlignment);
  // Allocations then share no page, so the checker can protect each on its own.
  return alignUp(size + std::clamp(size, kMinRedZone, kMaxRedZone), Reservation::pageSize());
}

std::byte* Memory::place(const Allocation& request, uint64_t alignment) {
  const uint64_t footprint = footprintOf(request.size);
  alignment = std::max(alignment, kAlignment);
  if (gpu != nullptr)
    return allocateOnGpu(*gpu, request.kind, hasRedZones_ ? footprint : request.size, alignment);
  if (request.size >= kMinSizeOnOwnPage) alignment = std::max(alignment, kSmallestPage);
  const auto address = free_.allocate(footprint, alignment);
  if (!address) throw CudaError(cudaErrorMemoryAllocation);
  const uint64_t offset = *address - reinterpret_cast<uintptr_t>(reservation_.start());
  if (const uint64_t end = alignUp(offset + footprint + kMargin, kGrowth); end > openEnd_) {
    reservation_.open(openEnd_, end - openEnd_);
    openEnd_ = end;
  }
  return reservation_.start() + offset;
}

void Memory::deallocate(const Allocation& allocation) {
  const uint64_t footprint = footprintOf(allocation.size);
  if (gpu == nullptr && (hasRedZones_ || allocation.size >= kMinSizeToDiscard))
    reservation_.discard(offsetOf(allocation.start), footprint);
  quarantine_.push_back(allocation);
  quarantined_ += footprint;
  for (; quarantined_ > (hasRedZones_ ? total_ / 8 : 0); quarantine_.pop_front()) {
    const Allocation& oldest = quarantine_.front();
    if (gpu != nullptr) {
      releaseFromGpu(*gpu, oldest);
    } else {
      free_.release(reinterpret_cast<uintptr_t>(oldest.start), footprintOf(oldest.size));
    }
    quarantined_ -= footprintOf(oldest.size);
  }
}

std::byte* Memory::allocate(Allocation request, uint64_t alignment) {
  std::unique_lock lock(mutex_);
  const uint64_t cost = request.isCharged ? request.size : 0;
  require(cost <= (request.isOnHost() ? total_ : capacity()) - usedBy(request),
          cudaErrorMemoryAllocation);
  request.start = place(request, alignment);
  usedBy(request) += cost;
  request.id = newSerial();
  allocations_[request.start] = request;
  lock.unlock();
  observers.notify(&RuntimeObserver::onAllocation, request);
  return request.start;
}

void Memory::addExternal(Allocation allocation) {
  std::unique_lock lock(mutex_);
  const auto last = allocations_.lower_bound(allocation.end() - 1);
  require(last == allocations_.end() || last->second.end() <= allocation.start,
          cudaErrorHostMemoryAlreadyRegistered);
  if (gpu != nullptr) registerWithGpu(*gpu, allocation);
  allocation.id = newSerial();
  allocations_[allocation.start] = allocation;
  lock.unlock();
  observers.notify(&RuntimeObserver::onAllocation, allocation);
}

void Memory::release(const void* start) {
  std::unique_lock lock(mutex_);
  const auto entry = allocations_.extract(start);
  require(!entry.empty());
  const Allocation& allocation = entry.mapped();
  lock.unlock();
  observers.notify(&RuntimeObserver::onRelease, allocation);
  if (allocation.kind == Kind::Registered && gpu != nullptr) releaseFromGpu(*gpu, allocation);
  if (allocation.kind == Kind::Registered || allocation.kind == Kind::Mapped) return;
  if (gpu == nullptr) sharedPages_.unshare({allocation.start, allocation.size});
  lock.lock();
  if (allocation.isCharged) usedBy(allocation) -= allocation.size;
  if (gpu == nullptr || hasRedZones_) return deallocate(allocation);
  lock.unlock();  // The driver waits for running kernels
  releaseFromGpu(*gpu, allocation);
}

std::vector<Allocation> Memory::allocations() const {
  const std::scoped_lock lock(mutex_);
  std::vector<Allocation> all;
  for (const auto& [start, allocation] : allocations_)
    if (!allocation.isReadOnly()) all.push_back(allocation);
  return all;
}

void Memory::releaseAllOf(const Context& owner) {
  std::vector<const void*> starts;
  {
    const std::scoped_lock lock(mutex_);
    for (const auto& [start, allocation] : allocations_)
      if (allocation.owner == &owner) starts.push_back(start);
  }
  for (const void* start : starts) release(start);
}

std::optional<Allocation> Memory::find(const void* address) const {
  const std::scoped_lock lock(mutex_);
  const auto below = allocations_.lower_bound(address);
  if (below == allocations_.end() || address >= below->second.end()) return std::nullopt;
  return below->second;
}

bool Memory::holds(const void* start, uint64_t size) const {
  std::optional<Allocation> allocation = find(start);
  if (!allocation) {
    require(start != nullptr && offsetOf(start) >= reservation_.size());
    return false;
  }
  while (size > uint64_t(allocation->end() - static_cast<const std::byte*>(start))) {
    if (allocation->kind == Kind::Registered) return false;
    require(allocation->kind == Kind::Mapped);  // Adjacent mappings form one range
    allocation = find(allocation->end());
    if (!allocation) throw CudaError(cudaErrorInvalidValue);
  }
  return true;
}

Allocation& Memory::entryAt(const void* address) {
  const auto below = allocations_.lower_bound(address);
  require(below != allocations_.end() && address < below->second.end());
  return below->second;
}

std::shared_ptr<ManagedAdvice> Memory::adviceFor(const void* address) {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<ManagedAdvice>& advice = entryAt(address).advice;
  if (!advice) advice = std::make_shared<ManagedAdvice>();
  return advice;
}

void Memory::setSynchronizesFills(const void* address, bool value) {
  const std::scoped_lock lock(mutex_);
  entryAt(address).synchronizesFills = value;
}

std::span<std::byte> Memory::discard(std::span<std::byte> range) {
  const uint64_t page = Reservation::pageSize();
  const uint64_t lead = -reinterpret_cast<uintptr_t>(range.data()) % page;
  if (gpu != nullptr || range.size() < lead + page) return range.first(0);
  const std::span<std::byte> pages = range.subspan(lead, (range.size() - lead) / page * page);
  sharedPages_.unshare(pages);
  // The system refuses if the program has locked its memory.
  return ::madvise(pages.data(), pages.size(), MADV_DONTNEED) == 0 ? pages : range.first(0);
}

void Memory::clear(std::span<std::byte> range) {
  const std::span<std::byte> zero = range.size() >= kGrowth ? discard(range) : range.first(0);
  std::fill(range.data(), zero.data(), std::byte{0});
  std::fill(zero.data() + zero.size(), range.data() + range.size(), std::byte{0});
}

std::pair<FileAddress, uint64_t> Memory::share(const Allocation& allocation) {
  observers.notify(&RuntimeObserver::onExport, allocation);
  const std::span range(allocation.start, allocation.size);
  if (!sharedPages_.contains(range)) {
    const std::unique_lock exclusive = excludeDevices();
    sharedPages_.share(range);
  }
  return {sharedPages_.fileAddress(), offsetOf(allocation.start)};
}

std::shared_ptr<MemoryFile> Memory::commonFile() {
  const std::scoped_lock lock(mutex_);
  if (!commonFile_) commonFile_ = std::make_shared<MemoryFile>();
  return commonFile_;
}

std::unique_lock<std::shared_timed_mutex> Memory::excludeDevices() const {
  constexpr std::chrono::seconds kTimeToReport{30};
  std::unique_lock lock(pageUse_, std::chrono::system_clock::now() + kTimeToReport);
  if (lock.owns_lock()) return lock;
  report(
      "memory can first be shared with another process only while no kernel runs, and one has run "
      "for a long time; if it waits for that process, export the memory before launching it");
  lock.lock();
  return lock;
}

}  // namespace ocelot::runtime
