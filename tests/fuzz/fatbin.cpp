#include "ocelot/binary/fatbin.h"

#include "fuzz.h"

void ocelot::test::consume(std::string_view input) {
  const binary::EmbeddedCode code = binary::fatBinariesInFile(std::as_bytes(std::span(input)));
  for (const auto* containers : {&code.whole, &code.relocatable})
    for (const binary::FatBinary& container : *containers)
      for (const binary::PtxImage& image : container.ptxImages()) image.text();
}
