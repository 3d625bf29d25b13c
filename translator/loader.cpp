#include <dlfcn.h>
#include <fmt/core.h>

#include "ocelot/support/error.h"
#include "translator/translator.h"

namespace ocelot::translator {

std::unique_ptr<Translator> loadTranslator(const std::filesystem::path& libraries,
                                           const Settings& settings, Architecture target) {
  void* library = ::dlopen((libraries / "libocelot-translator.so").c_str(), RTLD_LAZY | RTLD_LOCAL);
  void* create = library != nullptr ? ::dlsym(library, "ocelotCreateTranslator") : nullptr;
  if (create == nullptr)
    throw InputError(
        fmt::format("cannot load the translator: {}. `--backend emulator` works without it",
                    ::dlerror()));  // NOLINT(concurrency-mt-unsafe): it is per thread in glibc
  return std::unique_ptr<Translator>(
      reinterpret_cast<decltype(&ocelotCreateTranslator)>(create)(settings, target));
}

}  // namespace ocelot::translator
