#include "server/io/waiter.h"

#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/timerfd.h>

#include <algorithm>
#include <array>
#include <utility>

#include "absl/time/time.h"

namespace saltmill {
namespace {

bool Set(const Descriptor& epoll, int change, int descriptor, uint32_t events) {
  epoll_event event{.events = events, .data = {.fd = descriptor}};
  return epoll_ctl(epoll.get(), change, descriptor, &event) == 0;
}

}  // namespace

absl::StatusOr<Waiter> Waiter::Create(const Descriptor& sockets) {
  Waiter waiter;
  waiter.sockets_ = sockets.get();
  waiter.epoll_ = Descriptor(epoll_create1(EPOLL_CLOEXEC));
  waiter.bell_ = Descriptor(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
  waiter.alarm_ = Descriptor(timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC));
  const auto add = [&](const Descriptor& watched, uint32_t events) {
    return watched.is_open() && Set(waiter.epoll_, EPOLL_CTL_ADD, watched.get(), events);
  };
  // Each write is an edge, so the bell never has to be read.
  if (waiter.epoll_.is_open() && add(waiter.bell_, EPOLLIN | EPOLLET) &&
      add(waiter.alarm_, EPOLLIN) && add(sockets, EPOLLIN)) {
    return waiter;
  }
  return SystemError();
}

void Waiter::Ring() const { eventfd_write(bell_.get(), 1); }

// A change allocates nothing, so it cannot fail.
void Waiter::HeedSockets(bool heed) const {
  Set(epoll_, EPOLL_CTL_MOD, sockets_, heed ? EPOLLIN : 0U);
}

bool Waiter::Wait(Clock::time_point until) {
  if (std::exchange(alarm_at_, until) != until) {
    // A time of zero would switch the alarm off.
    const auto due = std::max(until.time_since_epoch(), Clock::duration(1));
    const itimerspec setting{.it_value = absl::ToTimespec(absl::FromChrono(due))};
    timerfd_settime(alarm_.get(), TFD_TIMER_ABSTIME, &setting, nullptr);
  }
  std::array<epoll_event, 3> events{};
  const int count = epoll_wait(epoll_.get(), events.data(), events.size(), -1);
  return std::any_of(events.begin(), events.begin() + std::max(count, 0),
                     [&](const epoll_event& event) { return event.data.fd == bell_.get(); });
}

}  // namespace saltmill
