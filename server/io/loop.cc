#include "server/io/loop.h"

#include <poll.h>
#include <pthread.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>

#include <algorithm>

#include "absl/time/time.h"

namespace saltmill {
namespace {

// Tasks post more tasks. This is enough for a call to go from its bytes to its refusal before the
// next socket is read, and stops an endless chain from shutting sockets out.
constexpr int kGenerationsBetweenSockets = 16;

thread_local Loop* current_loop = nullptr;

}  // namespace

absl::Status Loop::Socket::Watch(uint32_t events) {
  if (events == watched_) return absl::OkStatus();
  // epoll reports a failed socket even when asked for nothing, so an unwatched one must leave it.
  const int change = watched_ == 0 ? EPOLL_CTL_ADD : events == 0 ? EPOLL_CTL_DEL : EPOLL_CTL_MOD;
  epoll_event event{.events = events, .data = {.ptr = this}};
  if (epoll_ctl(loop_.epoll_.get(), change, descriptor_.get(), &event) != 0) return SystemError();
  watched_ = events;
  return absl::OkStatus();
}

void Loop::Socket::Close() {
  Watch(0).IgnoreError();
  descriptor_ = Descriptor();
}

absl::StatusOr<std::unique_ptr<Loop>> Loop::Start(const char* thread_name) {
  Descriptor epoll(epoll_create1(EPOLL_CLOEXEC));
  if (!epoll.is_open()) return SystemError();
  Descriptor bell(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK));
  if (!bell.is_open()) return SystemError();
  std::unique_ptr<Loop> loop(new Loop(std::move(epoll), std::move(bell)));
  pthread_setname_np(loop->thread_.native_handle(), thread_name);
  return loop;
}

Loop::Loop(Descriptor epoll, Descriptor bell)
    : epoll_(std::move(epoll)), bell_(std::move(bell)), thread_(&Loop::Run, this) {}

Loop::~Loop() {
  std::unique_lock lock(mutex_);
  stopping_ = true;
  Wake(std::move(lock));
  thread_.join();
}

Loop* Loop::Current() { return current_loop; }

void Loop::Post(Task task) {
  std::unique_lock lock(mutex_);
  tasks_.push_back(std::move(task));
  Wake(std::move(lock));
}

Loop::Timer Loop::PostAt(Clock::time_point due, Task task) {
  std::unique_lock lock(mutex_);
  const Timer timer(due, ++last_timer_);
  timers_.emplace(timer, std::move(task));
  if (timers_.begin()->first == timer) Wake(std::move(lock));
  return timer;
}

bool Loop::Cancel(const Timer& timer) {
  std::unique_lock lock(mutex_);
  const auto cancelled = timers_.extract(timer);
  lock.unlock();  // The task's destructor may post.
  return !cancelled.empty();
}

void Loop::PostAndHelp(Task task) {
  if (current_loop != nullptr || !turn_.try_lock()) return Post(std::move(task));
  const std::lock_guard turn(turn_, std::adopt_lock);
  std::unique_lock lock(mutex_);
  tasks_.push_back(std::move(task));
  lock.unlock();
  current_loop = this;
  RunTasks();
  current_loop = nullptr;

  lock.lock();
  asleep_ = true;
  const bool sooner_timer = !timers_.empty() && timers_.begin()->first.first < wakes_at_;
  if (!tasks_.empty() || sooner_timer) Wake(std::move(lock));
}

void Loop::Wake(std::unique_lock<std::mutex> lock) {
  const bool was_asleep = std::exchange(asleep_, false);
  lock.unlock();
  if (was_asleep) eventfd_write(bell_.get(), 1);
}

void Loop::Run() {
  current_loop = this;
  std::unique_lock turn(turn_);
  while (RunTasks()) {
    // One socket at a time, which epoll takes in turn. So a socket may be destroyed by any task,
    // and calls that are to be refused do not pile up in memory.
    epoll_event event{};
    if (epoll_wait(epoll_.get(), &event, 1, 0) == 1) {
      static_cast<Socket*>(event.data.ptr)->OnReady(event.events);
    } else {
      Sleep(turn);
    }
  }
}

bool Loop::RunTasks() {
  std::unique_lock lock(mutex_);
  asleep_ = false;
  const Clock::time_point now = Clock::now();
  while (!timers_.empty() && timers_.begin()->first.first <= now) {
    tasks_.push_back(std::move(timers_.extract(timers_.begin()).mapped()));
  }
  for (int i = 0; i < kGenerationsBetweenSockets && !tasks_.empty() && !stopping_; ++i) {
    running_.swap(tasks_);
    lock.unlock();
    for (Task& task : running_) std::exchange(task, nullptr)();
    running_.clear();
    lock.lock();
  }
  return !stopping_;
}

void Loop::Sleep(std::unique_lock<std::mutex>& turn) {
  const Clock::time_point now = Clock::now();
  const bool dozing = now < doze_until_;
  wakes_at_ = dozing ? doze_until_ : Clock::time_point::max();
  {
    const std::lock_guard lock(mutex_);
    if (!tasks_.empty() || stopping_) return;
    if (!timers_.empty()) wakes_at_ = std::clamp(timers_.begin()->first.first, now, wakes_at_);
    asleep_ = true;
  }
  pollfd wakers[] = {{bell_.get(), POLLIN}, {epoll_.get(), POLLIN}};
  const timespec timeout = absl::ToTimespec(absl::FromChrono(wakes_at_ - now));
  turn.unlock();
  ppoll(wakers, dozing ? 1 : 2, &timeout, nullptr);
  turn.lock();
  eventfd_t rings = 0;
  if (wakers[0].revents != 0) eventfd_read(bell_.get(), &rings);
}

}  // namespace saltmill
