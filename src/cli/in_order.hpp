#pragma once

#include <deque>
#include <future>
#include <opencv2/core.hpp>

namespace blemish::cli {

/// Hands `produce(0)` to `produce(count - 1)` to `consume`, in order and on the calling thread,
/// each as soon as it is ready. Up to `cv::getNumThreads()` are produced at a time.
template <class Produce, class Consume>
void in_order(std::size_t count, const Produce& produce, const Consume& consume) {
  const std::size_t threads = std::max(cv::getNumThreads(), 1);
  const std::launch policy = threads > 1 ? std::launch::async : std::launch::deferred;
  std::deque<std::future<decltype(produce(count))>> running;
  for (std::size_t next = 0; next < count || !running.empty(); running.pop_front()) {
    while (next < count && running.size() < threads) {
      running.push_back(std::async(policy, std::cref(produce), next++));
    }
    consume(running.front().get());
  }
}

}  // namespace blemish::cli
