#pragma once

#include <map>
#include <optional>
#include <stdexcept>
#include <vector>

#include "cli/commands.h"
#include "ocelot/support/options.h"
#include "ocelot/support/settings.h"

namespace ocelot::cli {

class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Syntax {
  std::string command;
  std::string operands;
  std::string summary;
  /// One with no variable is the command's own; one with no value name is a switch.
  std::vector<Option> options;
  /// Whether all that follows the first operand is left alone, options included.
  bool passesArgumentsOn = false;
};

struct CommandLine {
  std::map<std::string, std::string> options;
  std::vector<std::string> operands;
  Settings settings;

  bool has(const std::string& flag) const { return options.contains(flag); }
  std::string valueOr(const std::string& flag, const std::string& otherwise) const;
  /// Of an option that may be repeated.
  std::vector<std::string> valuesOf(const std::string& flag) const;
  /// Empty if the option is not given. Throws UsageError.
  NamePattern patternOf(const std::string& flag) const;
};

/// Also sets the environment variable of each option that has one. Returns nothing if it printed
/// the command's help instead. Throws UsageError.
std::optional<CommandLine> parseCommandLine(const Syntax& syntax, Arguments arguments);

void setVariable(const char* variable, const std::string& value);

}  // namespace ocelot::cli
