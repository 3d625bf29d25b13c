#include "ocelot/support/code_cache.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <tuple>
#include <vector>

#include "ocelot/support/code_cache_file.h"

namespace ocelot {
namespace {

namespace fs = std::filesystem;

/// Eviction lists the whole folder, so it runs only about this many times while entries as large as
/// the capacity are added. It frees the capacity divided by this number.
constexpr uint64_t kEvictionsPerCapacity = 16;
constexpr size_t kDigestSize = 32;

/// The checksum that starts an entry. It covers the key too, so a renamed entry is rejected.
std::string checksumOf(std::string_view key, std::string_view object) {
  return digestOf(digestOf(object).append(key));
}

}  // namespace

std::string digestOf(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

CodeCache::CodeCache(const fs::path& folder, uint64_t capacity)
    : folder_(folder.empty() || capacity == 0 ? "" : folder / kCacheEntryFolder),
      capacity_(capacity) {}

std::optional<std::string> CodeCache::find(const std::string& key) const {
  if (folder_.empty()) return std::nullopt;
  const CacheFile file(
      ::open((folder_ / key).c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
  const std::string entry = file.readIfTrusted(capacity_);
  if (entry.size() <= kDigestSize) return std::nullopt;
  std::string object = entry.substr(kDigestSize);
  if (!entry.starts_with(checksumOf(key, object))) return std::nullopt;
  file.markAsUsed();
  return object;
}

bool CodeCache::prepareFolder() const {
  if (folder_.empty()) return false;
  std::error_code ignored;
  fs::create_directories(folder_.parent_path(), ignored);
  ::mkdir(folder_.c_str(), S_IRWXU);
  struct stat status{};
  return ::lstat(folder_.c_str(), &status) == 0 && S_ISDIR(status.st_mode) &&
         status.st_uid == ::geteuid() && ::access(folder_.c_str(), W_OK) == 0;
}

// Renaming is atomic, so a reader sees a whole entry or none.
void CodeCache::add(const std::string& key, std::string_view object) const {
  if (!prepareFolder()) return;
  std::string temporary = folder_ / "draft-XXXXXX";
  const CacheFile file(::mkostemp(temporary.data(), O_CLOEXEC));
  if (!file.write(checksumOf(key, object).append(object)) ||
      ::rename(temporary.c_str(), (folder_ / key).c_str()) != 0)
    ::unlink(temporary.c_str());
  // The key's hash draws the lot, so that short processes need share no count.
  const uint64_t interval = capacity_ / kEvictionsPerCapacity + 1;
  if (XXH3_64bits(key.data(), key.size()) % interval < object.size()) evictLeastRecentlyUsed();
}

void CodeCache::evictLeastRecentlyUsed() const {
  std::vector<std::tuple<fs::file_time_type, uint64_t, fs::path>> entries;
  std::error_code error;
  for (fs::directory_iterator entry(folder_, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    std::error_code isGone;
    if (const uint64_t size = entry->file_size(isGone); !isGone)
      entries.emplace_back(entry->last_write_time(isGone), size, entry->path());
  }
  std::ranges::sort(entries, std::greater());
  for (uint64_t total = 0; const auto& [used, size, path] : entries) {
    total += size;
    if (total > capacity_ - capacity_ / kEvictionsPerCapacity) fs::remove(path, error);
  }
}

}  // namespace ocelot
