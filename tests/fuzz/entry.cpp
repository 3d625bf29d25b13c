#include <cstdint>

#include "fuzz.h"
#include "ocelot/support/error.h"
#include "ocelot/support/files.h"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) try {
  ocelot::test::consume({reinterpret_cast<const char*>(data), size});
  return 0;
} catch (const ocelot::InputError&) {
  return 0;
} catch (const ocelot::UnsupportedError&) {
  return 0;
}

#ifndef OCELOT_LIBFUZZER
/// Replays the files that it is given, as libFuzzer would.
int main(int count, char** paths) {  // NOLINT(bugprone-exception-escape): that is how it fails
  for (int index = 1; index < count; ++index) {
    const std::string input = ocelot::readFile(paths[index]);
    LLVMFuzzerTestOneInput(reinterpret_cast<const uint8_t*>(input.data()), input.size());
  }
  return count > 1 ? 0 : 1;
}
#endif
