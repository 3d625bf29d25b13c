#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace ocelot {

/// A 128-bit non-cryptographic hash of the bytes, in hexadecimal.
std::string digestOf(std::string_view bytes);

/// A cache of compiled code on disk, which any number of threads and processes may share.
///
/// The entry for a key is the file FOLDER/ocelot-code/KEY, which holds a checksum and then the
/// code. It is written under a temporary name and renamed, so readers take no lock. find() updates
/// its modification time, and add() evicts the oldest entries to stay near the capacity.
///
/// No error reaches the caller. An entry that is damaged, or that another user could have written,
/// is a miss, and one that cannot be written is dropped.
class CodeCache {
 public:
  /// `capacity` is in bytes. With no folder or no capacity, the cache is off.
  CodeCache(const std::filesystem::path& folder, uint64_t capacity);

  /// A key must be valid as a file name.
  std::optional<std::string> find(const std::string& key) const;
  void add(const std::string& key, std::string_view object) const;

  /// Makes the folder if it is missing, and says whether entries can be added.
  bool prepareFolder() const;

 private:
  void evictLeastRecentlyUsed() const;

  std::filesystem::path folder_;
  uint64_t capacity_;
};

}  // namespace ocelot
