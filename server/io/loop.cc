#include "server/io/loop.h"

#include <pthread.h>
#include <sys/epoll.h>

#include <algorithm>

namespace saltmill {
namespace {

// Tasks post more tasks. This is enough for a call to go from its bytes to its refusal before the
// next socket is read, and stops an endless chain from shutting sockets out.
constexpr int kGenerationsBetweenSockets = 16;

// Each may keep a refused call in memory.
constexpr size_t kMostPutOff = 32;

thread_local Loop* current_loop = nullptr;
// Whether this thread is standing in, and has not recalled itself.
thread_local bool standing_in = false;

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
  absl::StatusOr<Waiter> waiter = Waiter::Create(epoll);
  if (!waiter.ok()) return waiter.status();
  absl::StatusOr<Waiter> stand_in = Waiter::Create(epoll);
  if (!stand_in.ok()) return stand_in.status();
  std::unique_ptr<Loop> loop(new Loop(std::move(epoll), *std::move(waiter), *std::move(stand_in)));
  pthread_setname_np(loop->thread_.native_handle(), thread_name);
  return loop;
}

Loop::Loop(Descriptor epoll, Waiter waiter, Waiter stand_in)
    : epoll_(std::move(epoll)),
      waiter_(std::move(waiter)),
      stand_in_waiter_(std::move(stand_in)),
      thread_(&Loop::Run, this) {}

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
  const auto post = [&] { Post(std::move(task)); };
  if (!TryTurnAsGuest(post)) post();
}

std::optional<Loop::Clock::time_point> Loop::DozingSince() const {
  if (dozing_ && Clock::now() < doze_end_) return doze_start_;
  return std::nullopt;
}

Loop::Clock::duration Loop::LastDoze() const {
  if (current_loop != this || !dozing_) return {};
  return std::max(doze_start_, std::min(Clock::now(), doze_end_)) - doze_start_;
}

void Loop::PutOff(Task task) {
  if (current_loop != this || !dozing_) return Post(std::move(task));
  if (put_off_.empty()) {
    put_off_timer_ = PostAt(Clock::now() + kLongestPutOff, [this] { PostWhatWasPutOff(); });
  }
  put_off_.push_back(std::move(task));
  if (put_off_.size() == kMostPutOff) PostWhatWasPutOff();
}

void Loop::PostWhatWasPutOff() {
  if (put_off_.empty()) return;
  Cancel(put_off_timer_);
  for (Task& task : put_off_) Post(std::move(task));
  put_off_.clear();
}

void Loop::StandIn() {
  SetStoodIn(true);
  standing_in = true;
  while (standing_in && !stand_in_waiter_.Wait()) {
    if (!TryTurnAsGuest([this] { AttendToOneSocket(); })) break;
  }
  standing_in = false;
  SetStoodIn(false);
}

void Loop::RecallStandIn() {
  if (!std::exchange(standing_in, false)) stand_in_waiter_.Ring();
}

// A guest never waits for the turn, which a busy loop keeps for as long as it has work.
bool Loop::TryTurnAsGuest(absl::FunctionRef<void()> first) {
  if (current_loop != nullptr || !turn_.try_lock()) return false;
  const std::lock_guard turn(turn_, std::adopt_lock);
  std::unique_lock lock(mutex_);
  asleep_ = false;
  lock.unlock();
  current_loop = this;
  first();
  RunTasks();
  current_loop = nullptr;

  lock.lock();
  asleep_ = true;
  const bool sooner_timer = !timers_.empty() && timers_.begin()->first.first < wakes_at_;
  const bool shorter_doze = dozing_ && doze_end_ < wakes_at_;
  if (!tasks_.empty() || sooner_timer || shorter_doze) Wake(std::move(lock));
  return true;
}

void Loop::SetStoodIn(bool stood_in) {
  const std::lock_guard lock(mutex_);
  stood_in_ = stood_in;
  UpdateHeeding();
}

void Loop::UpdateHeeding() {
  const bool heed = !stood_in_ && !dozing_;
  if (std::exchange(heeding_, heed) != heed) waiter_.HeedSockets(heed);
}

void Loop::Wake(std::unique_lock<std::mutex> lock) {
  const bool was_asleep = std::exchange(asleep_, false);
  lock.unlock();
  if (was_asleep) waiter_.Ring();
}

void Loop::Run() {
  current_loop = this;
  std::unique_lock turn(turn_);
  while (RunTasks()) {
    const bool reading = !DozingSince();
    if (!reading || !AttendToOneSocket()) Sleep(turn, /*sockets_are_read=*/reading);
  }
}

// One at a time, which epoll takes in turn. So a socket may be destroyed by any task, and calls
// that are to be refused do not pile up in memory.
bool Loop::AttendToOneSocket() {
  epoll_event event{};
  if (epoll_wait(epoll_.get(), &event, 1, 0) != 1) return false;
  static_cast<Socket*>(event.data.ptr)->OnReady(event.events);
  return true;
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

void Loop::Sleep(std::unique_lock<std::mutex>& turn, bool sockets_are_read) {
  std::unique_lock lock(mutex_);
  if (!tasks_.empty() || stopping_) return;
  const Clock::time_point now = Clock::now();
  if (sockets_are_read) {
    doze_start_ = now;
    doze_end_ = std::exchange(next_doze_end_, {});
  }
  dozing_ = now < doze_end_;
  UpdateHeeding();
  Clock::time_point until = dozing_ ? doze_end_ : Clock::time_point::max();
  if (!timers_.empty()) until = std::min(until, timers_.begin()->first.first);
  wakes_at_ = until;
  asleep_ = true;
  lock.unlock();
  turn.unlock();
  const bool rung = waiter_.Wait(until);
  turn.lock();
  if (rung) PostWhatWasPutOff();
}

}  // namespace saltmill
