#pragma once

#include <chrono>

#include "absl/status/statusor.h"
#include "server/io/sockets.h"

namespace saltmill {

// Where one thread sleeps until its bell is rung or a socket is ready. Any thread may call Ring and
// HeedSockets, and the second does not wake the sleeper unless a socket is ready already.
class Waiter {
 public:
  using Clock = std::chrono::steady_clock;

  // `sockets` is an epoll descriptor, and outlives this. It is heeded at first.
  static absl::StatusOr<Waiter> Create(const Descriptor& sockets);

  // Ends the current Wait, or else the next.
  void Ring() const;
  void HeedSockets(bool heed) const;
  // Says whether the bell was rung. It may return early.
  bool Wait(Clock::time_point until = Clock::time_point::max());

 private:
  Waiter() = default;

  Descriptor epoll_;
  Descriptor bell_;
  // Not epoll's own timeout. That counts whole milliseconds from the start of the wait, so a held
  // mismatch would show the fraction of one at which its hash ended.
  Descriptor alarm_;
  Clock::time_point alarm_at_ = Clock::time_point::max();
  int sockets_ = -1;
};

}  // namespace saltmill
