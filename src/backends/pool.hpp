#pragma once

#include <functional>
#include <mutex>
#include <vector>

namespace blemish {

/// Things that serve one thread at a time. It makes as many as are needed at once.
template <class Thing>
class Pool {
 public:
  /// Makes the first at once, so that it fails early.
  explicit Pool(std::function<Thing()> make) : make_(std::move(make)) { idle_.push_back(make_()); }

  /// Returns `work(thing)`. A thing on which that throws is not used again.
  template <class Work>
  auto with(const Work& work) const {
    Thing thing = take();
    auto result = work(thing);
    const std::scoped_lock lock{mutex_};
    idle_.push_back(std::move(thing));
    return result;
  }

 private:
  Thing take() const {
    std::unique_lock lock{mutex_};
    if (idle_.empty()) {
      lock.unlock();
      return make_();
    }
    Thing thing = std::move(idle_.back());
    idle_.pop_back();
    return thing;
  }

  std::function<Thing()> make_;
  mutable std::mutex mutex_;
  mutable std::vector<Thing> idle_;
};

}  // namespace blemish
