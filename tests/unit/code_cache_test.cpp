#include "ocelot/support/code_cache.h"

#include <gtest/gtest.h>

#include "ocelot/support/code_cache_file.h"
#include "ocelot/support/files.h"

namespace ocelot {
namespace {

// Each entry comes from a cache object of its own, as from a short process.
TEST(CodeCache, StaysNearItsCapacityByDroppingWhatWasUsedLongestAgo) {
  namespace fs = std::filesystem;
  constexpr uint64_t kCapacity = 1 << 20;
  constexpr int kEntries = 1000;
  const TemporaryFolder home;
  const fs::path entries = fs::path(home / "cache") / kCacheEntryFolder;
  const auto cache = [&] { return CodeCache(home / "cache", kCapacity); };
  const auto start = fs::file_time_type::clock::now() - std::chrono::hours(1);
  for (int number = 0; number < kEntries; ++number) {
    const std::string key = std::to_string(number);
    cache().add(key, std::string(4000, 'x'));
    fs::last_write_time(entries / key, start + std::chrono::seconds(number));
    ASSERT_TRUE(cache().find("0")) << number;
  }
  uint64_t total = 0;
  for (const fs::directory_entry& entry : fs::directory_iterator(entries))
    total += entry.file_size();
  EXPECT_GT(total, kCapacity * 3 / 4);
  EXPECT_LT(total, kCapacity * 5 / 4);
  EXPECT_FALSE(cache().find("1"));
  EXPECT_TRUE(cache().find(std::to_string(kEntries - 100)));
}

}  // namespace
}  // namespace ocelot
