#pragma once

#include <filesystem>
#include <functional>
#include <string>

namespace ocelot {

/// Both throw InputError, which names the file and the cause.
std::string readFile(const std::filesystem::path& path);
/// A failure leaves a regular file as it was.
void writeFile(const std::filesystem::path& path, std::string_view contents);
/// The same for contents too large for memory: `fill` writes them to the file that it is given.
void replaceFile(const std::filesystem::path& path,
                 const std::function<void(const std::filesystem::path&)>& fill);

/// A private folder that is removed with this object.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  std::string operator/(const std::string& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

/// Returns false, with `errno` set, if it could not write everything.
bool writeAll(int descriptor, std::string_view bytes);

/// Such as `cannot read x.cu: No such file or directory`, from `errno`.
[[noreturn]] void failOnFile(std::string_view verb, const std::filesystem::path& path);

}  // namespace ocelot
