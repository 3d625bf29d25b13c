#include "ocelot/support/code_cache.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <tuple>
#include <vector>

#include "ocelot/support/files.h"

namespace ocelot {
namespace {

namespace fs = std::filesystem;

/// A process measures the folder when it first adds to it, and after adding each such part of it.
constexpr uint64_t kParts = 16;
constexpr size_t kDigestSize = 32;

/// An entry is this, then the object. It covers the key, so a misplaced entry is damaged too.
std::string checksumOf(std::string_view key, std::string_view object) {
  return digestOf(digestOf(object).append(key));
}

class File {
 public:
  explicit File(int descriptor) : descriptor_(descriptor) {}
  File(const File&) = delete;
  File& operator=(const File&) = delete;
  ~File() {
    if (descriptor_ >= 0) ::close(descriptor_);
  }

  /// Empty unless only this user can have written it, since it is going to be executed.
  std::string privateContents(uint64_t limit) const {
    struct stat status{};
    if (::fstat(descriptor_, &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_uid != ::geteuid() || (status.st_mode & (S_IWGRP | S_IWOTH)) != 0 ||
        uint64_t(status.st_size) > limit)
      return {};
    std::string contents(status.st_size, '\0');
    return ::read(descriptor_, contents.data(), contents.size()) == status.st_size ? contents : "";
  }

  bool write(std::string_view contents) const { return writeAll(descriptor_, contents); }

  void markAsUsed() const { ::futimens(descriptor_, nullptr); }

 private:
  int descriptor_;
};

}  // namespace

std::string digestOf(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

// The entries have a folder of their own, so that eviction never meets the user's files.
CodeCache::CodeCache(const fs::path& folder, uint64_t capacity)
    : folder_(folder.empty() || capacity == 0 ? "" : folder / "ocelot-code"),
      capacity_(capacity),
      addedSinceEviction_(capacity) {}

std::optional<std::string> CodeCache::find(const std::string& key) const {
  if (folder_.empty()) return std::nullopt;
  const File file(::open((folder_ / key).c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
  const std::string entry = file.privateContents(capacity_);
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
void CodeCache::add(const std::string& key, std::string_view object) {
  if (!prepareFolder()) return;
  std::string draft = folder_ / "draft-XXXXXX";
  const File file(::mkostemp(draft.data(), O_CLOEXEC));
  if (!file.write(checksumOf(key, object).append(object)) ||
      ::rename(draft.c_str(), (folder_ / key).c_str()) != 0)
    ::unlink(draft.c_str());
  if (addedSinceEviction_.fetch_add(object.size()) + object.size() <= capacity_ / kParts) return;
  addedSinceEviction_ = 0;
  evictLeastRecentlyUsed();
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
    if (total > capacity_ - capacity_ / kParts) fs::remove(path, error);
  }
}

}  // namespace ocelot
