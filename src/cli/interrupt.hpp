#pragma once

namespace blemish::cli {

/// From now on the first Ctrl-C, or request to terminate, only sets `interrupted`, so that no file
/// or line is left half written. A second one ends the program at once.
void defer_interrupts();

[[nodiscard]] bool interrupted();

/// Ends the program by the signal that was deferred, if any, so that a calling script stops too.
void deliver_interrupt();

}  // namespace blemish::cli
