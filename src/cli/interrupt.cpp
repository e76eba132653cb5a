#include "cli/interrupt.hpp"

#include <atomic>
#include <csignal>

namespace blemish::cli {
namespace {

std::atomic<int> deferred_signal = 0;

extern "C" void defer_signal(int number) {
  deferred_signal = number;
  std::signal(number, SIG_DFL);
}

}  // namespace

void defer_interrupts() {
  std::signal(SIGINT, defer_signal);
  std::signal(SIGTERM, defer_signal);
}

bool interrupted() { return deferred_signal != 0; }

void deliver_interrupt() {
  if (interrupted()) std::raise(deferred_signal);
}

}  // namespace blemish::cli
