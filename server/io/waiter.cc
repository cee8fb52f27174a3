#include "server/io/waiter.h"

#include <sys/epoll.h>
#include <sys/eventfd.h>

#include <algorithm>
#include <array>
#include <limits>

namespace saltmill {
namespace {

bool Set(const Descriptor& epoll, int change, int descriptor, uint32_t events) {
  epoll_event event{.events = events, .data = {.fd = descriptor}};
  return epoll_ctl(epoll.get(), change, descriptor, &event) == 0;
}

int MillisecondsUntil(Waiter::Clock::time_point time) {
  if (time == Waiter::Clock::time_point::max()) return -1;
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(time - Waiter::Clock::now());
  return std::clamp<int64_t>(left.count(), 0, std::numeric_limits<int>::max());
}

}  // namespace

absl::StatusOr<Waiter> Waiter::Create(const Descriptor& sockets) {
  Descriptor epoll(epoll_create1(EPOLL_CLOEXEC));
  if (!epoll.is_open()) return SystemError();
  Descriptor bell(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
  // Each write is an edge, so the bell never has to be read.
  if (!bell.is_open() || !Set(epoll, EPOLL_CTL_ADD, bell.get(), EPOLLIN | EPOLLET) ||
      !Set(epoll, EPOLL_CTL_ADD, sockets.get(), EPOLLIN)) {
    return SystemError();
  }
  return Waiter(std::move(epoll), std::move(bell), sockets.get());
}

void Waiter::Ring() const { eventfd_write(bell_.get(), 1); }

// A change allocates nothing, so it cannot fail.
void Waiter::HeedSockets(bool heed) const {
  Set(epoll_, EPOLL_CTL_MOD, sockets_, heed ? EPOLLIN : 0U);
}

bool Waiter::Wait(Clock::time_point until) const {
  std::array<epoll_event, 2> events{};
  const int count =
      epoll_wait(epoll_.get(), events.data(), events.size(), MillisecondsUntil(until));
  return std::any_of(events.begin(), events.begin() + std::max(count, 0),
                     [&](const epoll_event& event) { return event.data.fd == bell_.get(); });
}

}  // namespace saltmill
