#include "instrument/load/tool_loader.h"

#include <fmt/format.h>

#include <set>

#include "instrument/load/tool_compiler.h"
#include "ocelot/support/code_cache.h"
#include "ocelot/support/error.h"
#include "ocelot/support/files.h"
#include "ocelot/support/installation.h"
#include "ocelot/support/text.h"

namespace ocelot::instrument {
namespace {

namespace fs = std::filesystem;

fs::path builtInTool(const std::string& name) {
  std::set<std::string> known;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(toolFolder(), ignored))
    if (entry.path().extension() == ".ptx") known.insert(entry.path().stem());
  if (!known.contains(name))
    throw InputError(fmt::format("there is no tool `{}`; give a .cu or .ptx file, or one of: {}",
                                 name, fmt::join(known, ", ")));
  return toolFolder() / (name + ".ptx");
}

/// Appends the digests of a file and of every header that it may include from its own folder, the
/// tool's folder or Ocelot's include folder.
void digestSources(const fs::path& path, const fs::path& tool, std::set<fs::path>& seen,
                   std::string& digests) {
  if (!seen.insert(fs::weakly_canonical(path)).second) return;
  const std::string text = readFile(path);
  digests += digestOf(text);
  for (const std::string& line : linesOf(text)) {
    const size_t open = line.find_first_of("\"<", line.find("include", line.find('#')));
    if (open == std::string::npos) continue;
    const std::string header =
        line.substr(open + 1, line.find_first_of("\">", open + 1) - open - 1);
    std::error_code ignored;
    for (const fs::path& folder : {path.parent_path(), tool.parent_path(), includeFolder()})
      if (fs::is_regular_file(folder / header, ignored))
        digestSources(folder / header, tool, seen, digests);
  }
}

/// Covers the sources, the compiler, and the variables from which it takes flags and headers.
std::string digestOfRecipe(const fs::path& source) {
  std::set<fs::path> seen;
  std::string recipe = findToolCompiler().value_or("");
  digestSources(source, source, seen, recipe);
  for (const char* variable :
       {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN", "CPATH", "CPLUS_INCLUDE_PATH"})
    if (const char* value = std::getenv(variable))  // NOLINT(concurrency-mt-unsafe)
      recipe += fmt::format("\n{}={}", variable, value);
  return digestOf(recipe + fs::absolute(source).string());
}

std::string digestOfFiles(const std::vector<std::string>& paths) {
  std::string digests;
  std::error_code ignored;
  for (const std::string& path : paths)
    digests += fs::is_regular_file(path, ignored) ? digestOf(readFile(path)) : path;
  return digestOf(digests);
}

/// A recipe's entry lists the files that the compiler last read, and the code is kept under the
/// digest of those. So a change to any header is noticed, however it was found.
std::string compileCached(const fs::path& source, std::string_view part,
                          CompiledTool (*compile)(const fs::path&), const Settings& settings) {
  const CodeCache cache(settings.cacheFolder, settings.cacheSize);
  const std::string recipe = fmt::format("{}-{}", part, digestOfRecipe(source));
  const auto keyFor = [&](const std::vector<std::string>& inputs) {
    return fmt::format("{}-{}", part, digestOf(recipe + digestOfFiles(inputs)));
  };
  if (const auto inputs = cache.find(recipe))
    if (auto cached = cache.find(keyFor(split(*inputs, "\n")))) return std::move(*cached);
  CompiledTool compiled = compile(source);
  cache.add(recipe, fmt::format("{}\n", fmt::join(compiled.inputs, "\n")));
  cache.add(keyFor(compiled.inputs), compiled.code);
  return std::move(compiled.code);
}

std::shared_ptr<Tool> readTool(const fs::path& path, std::string ptx,
                               const Settings& settings) try {
  auto tool = std::make_shared<Tool>(path.stem(), path.filename().replace_extension(".ptx"),
                                     std::move(ptx));
  for (const std::string& given : settings.profile.toolOptions)
    for (Tool::Option& option : tool->options)
      if (given.starts_with(option.name + '=')) option.set(given.substr(option.name.size() + 1));
  if (!tool->handlers.empty() && path.extension() != ".cu")
    throw InputError("it has a host part, so give its .cu file");
  return tool;
} catch (const std::runtime_error& error) {
  throw InputError(fmt::format("cannot use the tool {}: {}", path.string(), error.what()));
}

}  // namespace

bool isToolFile(std::string_view name) { return name.ends_with(".cu") || name.ends_with(".ptx"); }

std::shared_ptr<const Tool> loadTool(const std::string& name, const Settings& settings) {
  const SiteFilter& filter = settings.profile.sites;
  if (name == "estimate" && settings.deviceModel == nullptr)
    throw InputError("the tool `estimate` needs a GPU to estimate for; give --device-model");
  if (name == "estimate" && (filter.lines || !filter.instructions.isEmpty()))
    throw InputError(
        "the tool `estimate` needs every instruction; leave out --lines and --instructions");
  const fs::path path = isToolFile(name) ? fs::path(name) : builtInTool(name);
  const std::shared_ptr<Tool> tool = readTool(
      path,
      name.ends_with(".cu") ? compileCached(path, "tool", compileTool, settings) : readFile(path),
      settings);
  tool->isEstimate = name == "estimate";
  if (!tool->handlers.empty())
    tool->hostLibrary = compileCached(path, "host", compileHostPart, settings);
  return tool;
}

}  // namespace ocelot::instrument
