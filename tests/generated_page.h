#pragma once

#include <gtest/gtest.h>

#include <cstdlib>

#include "ocelot/support/files.h"

namespace ocelot::test {

/// A page of docs/ has this text after its marker. OCELOT_TEST_UPDATE_DOCS=1 also writes it there.
inline void expectGenerated(const std::string& page, std::string_view marker,
                            const std::string& text) {
  const std::string path = OCELOT_SOURCE_DIR "/docs/" + page;
  const std::string written = readFile(path);
  const size_t start = written.find(marker);
  ASSERT_NE(start, std::string::npos);
  const std::string current = written.substr(0, start + marker.size()) + text;
  // NOLINTNEXTLINE(concurrency-mt-unsafe)
  if (std::getenv("OCELOT_TEST_UPDATE_DOCS") != nullptr) writeFile(path, current);
  EXPECT_EQ(written, current);
}

}  // namespace ocelot::test
