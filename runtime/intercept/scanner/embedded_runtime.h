#pragma once

#include "ocelot/binary/elf_file.h"
#include "runtime/intercept/scanner/version.h"

namespace ocelot::intercept {

/// NVIDIA's runtime inside a program or library.
struct EmbeddedRuntime {
  EntryPoints entries;
  Version version;
};

/// Throws UnsupportedError, with advice, unless it finds a runtime that Ocelot can replace.
EmbeddedRuntime findRuntime(const LoadedObject& object, const binary::ElfFile& file);

/// The entry points that the object's own code calls or jumps to. It misses calls through pointers.
EntryPoints calledEntryPoints(const LoadedObject& object, const EntryPoints& entries);

}  // namespace ocelot::intercept
