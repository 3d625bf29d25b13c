#pragma once

#include <atomic>
#include <filesystem>
#include <optional>
#include <string>

namespace ocelot {

/// 128 bits of hash, in hexadecimal.
std::string digestOf(std::string_view bytes);

/// Compiled code on disk, which any number of threads and processes may share. Nothing here fails:
/// an entry that is damaged or not this user's is missing, and one that cannot be written is lost.
class CodeCache {
 public:
  /// With no folder or no capacity, the cache is off.
  CodeCache(const std::filesystem::path& folder, uint64_t capacity);

  /// A key must be fit for a file name.
  std::optional<std::string> find(const std::string& key) const;
  void add(const std::string& key, std::string_view object);

  /// Makes the folder if it is missing, and says whether entries can be added.
  bool prepareFolder() const;

 private:
  void evictLeastRecentlyUsed() const;

  std::filesystem::path folder_;
  uint64_t capacity_;
  std::atomic<uint64_t> addedSinceEviction_;
};

}  // namespace ocelot
