#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include "absl/functional/any_invocable.h"
#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "server/io/sockets.h"
#include "server/io/waiter.h"

namespace saltmill {

// Runs tasks and timers and attends to sockets, one at a time. Nothing on it may block.
class Loop {
 public:
  using Clock = std::chrono::steady_clock;
  using Task = absl::AnyInvocable<void()>;
  // When it is due, and a number that no other timer of this loop has.
  using Timer = std::pair<Clock::time_point, uint64_t>;

  static constexpr Clock::duration kLongestPutOff = std::chrono::milliseconds(50);

  // A socket of one loop. Only code on that loop may use it once it has been watched.
  class Socket {
   public:
    Socket(Loop& loop, Descriptor descriptor) : loop_(loop), descriptor_(std::move(descriptor)) {}
    virtual ~Socket() = default;

    Loop& loop() const { return loop_; }

   protected:
    // OnReady is called for as long as one of these epoll events holds, or the socket has failed.
    absl::Status Watch(uint32_t events);
    virtual void OnReady(uint32_t events) = 0;
    void Close();
    const Descriptor& descriptor() const { return descriptor_; }

   private:
    friend class Loop;
    Loop& loop_;
    Descriptor descriptor_;
    uint32_t watched_ = 0;
  };

  static absl::StatusOr<std::unique_ptr<Loop>> Start(const char* thread_name);
  // Drops the tasks that have not begun.
  ~Loop();

  // The loop that the caller is running on, or null.
  static Loop* Current();

  // Any thread may call these three. Tasks run in the order posted, and never within the call.
  void Post(Task task);
  Timer PostAt(Clock::time_point due, Task task);
  // True if the task will now never run.
  bool Cancel(const Timer& timer);

  // Like Post, but if the loop is asleep the caller runs its tasks, which saves waking it. The
  // caller must hold no lock that a task could want.
  void PostAndHelp(Task task);

  // The caller waits for sockets in the loop's place and attends to them, so that what they bring
  // for it wakes no other thread. Returns when recalled, or on finding the loop awake. One thread
  // at a time, which holds no lock that a task could want.
  void StandIn();
  // Ends the current StandIn, or else the next. Any thread may call it, holding any lock.
  void RecallStandIn();

  // The rest is only for code on the loop.
  // Once it has nothing left to do, the loop leaves its sockets until `end`, so that what arrives
  // is taken in one batch. Tasks and timers still run.
  void DozeUntil(Clock::time_point end) { next_doze_end_ = end; }
  std::optional<Clock::time_point> DozingSince() const;
  // How long what the loop is reading now may have waited because of a doze.
  Clock::duration LastDoze() const;
  void MoveEndOfDoze(Clock::time_point end) { doze_end_ = end; }
  // Like Post, but a dozing loop may keep a few of its own tasks until another thread wakes it, or
  // for kLongestPutOff, so that they run together on warm caches.
  void PutOff(Task task);

 private:
  Loop(Descriptor epoll, Waiter waiter, Waiter stand_in);
  void Run();
  bool RunTasks();
  bool AttendToOneSocket();
  void PostWhatWasPutOff();
  bool TryTurnAsGuest(absl::FunctionRef<void()> first);
  void SetStoodIn(bool stood_in);
  void UpdateHeeding();
  void Sleep(std::unique_lock<std::mutex>& turn, bool sockets_are_read);
  void Wake(std::unique_lock<std::mutex> lock);

  const Descriptor epoll_;
  Waiter waiter_;
  Waiter stand_in_waiter_;

  std::mutex turn_;  // Held by the thread that is being the loop.
  Clock::time_point doze_start_;
  Clock::time_point doze_end_;
  Clock::time_point next_doze_end_;
  Clock::time_point wakes_at_;
  std::vector<Task> running_;
  std::vector<Task> put_off_;
  Timer put_off_timer_;

  std::mutex mutex_;
  std::vector<Task> tasks_;
  std::map<Timer, Task> timers_;
  uint64_t last_timer_ = 0;
  bool asleep_ = false;
  bool dozing_ = false;  // In its last sleep. Written with the turn held too.
  bool stood_in_ = false;
  bool heeding_ = true;  // Whether a socket wakes the loop's own thread.
  bool stopping_ = false;

  std::thread thread_;
};

}  // namespace saltmill
