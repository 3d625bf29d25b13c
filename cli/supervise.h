#pragma once

#include <functional>

#include "ocelot/support/child_process.h"

namespace ocelot::cli {

/// Starts the program and waits for it, calling `meanwhile` every few milliseconds. Signals that
/// are sent to this process go on to the program. Throws CannotRun.
ChildProcess::Ending supervise(const std::vector<std::string>& words,
                               const std::function<void()>& meanwhile = {});

/// The program's exit status. If a signal killed it, this process dies of the same.
int endLike(const ChildProcess::Ending& ending);

}  // namespace ocelot::cli
