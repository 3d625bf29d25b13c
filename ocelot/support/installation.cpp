#include "ocelot/support/installation.h"

#include <dlfcn.h>
#include <link.h>

namespace ocelot {
namespace {

namespace fs = std::filesystem;

/// This code is either in a library in `lib/ocelot`, or in a program in a folder such as `bin`.
fs::path findPrefix() {
  Dl_info place{};
  link_map* object = nullptr;
  ::dladdr1(reinterpret_cast<void*>(&findPrefix), &place, reinterpret_cast<void**>(&object),
            RTLD_DL_LINKMAP);
  const bool isProgram = *object->l_name == '\0';
  const fs::path folder =
      fs::weakly_canonical(isProgram ? "/proc/self/exe" : object->l_name).parent_path();
  return isProgram ? folder.parent_path() : folder.parent_path().parent_path();
}

const fs::path& prefix() {
  static const fs::path& found = *new fs::path(findPrefix());  // Exit handlers may need it
  return found;
}

}  // namespace

std::string_view releaseName() { return OCELOT_VERSION; }

fs::path libraryFolder() { return prefix() / "lib" / "ocelot"; }
fs::path includeFolder() { return prefix() / "include"; }
fs::path toolFolder() { return prefix() / "share" / "ocelot" / "tools"; }

}  // namespace ocelot
