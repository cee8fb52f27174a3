#pragma once

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <thread>
#include <vector>

#include "absl/functional/any_invocable.h"
#include "absl/status/statusor.h"
#include "kernels/common/workspace.h"
#include "server/metrics/events.h"
#include "server/pool/admission.h"
#include "server/pool/arena.h"

namespace saltmill {

// What one idle worker does in place of sleeping.
struct Errand {
  // Returns soon after `recall`, and may return sooner. It may call the pool.
  std::function<void()> run;
  // Ends the current run, or else the next. Called with the pool's lock held.
  std::function<void()> recall;
};

struct PoolOptions {
  int workers = 1;
  uint64_t budget_bytes = 0;
  // What most jobs need. That much stays resident for each worker.
  uint64_t usual_job_bytes = 0;
  QueueLimits queue;
  ArenaTimes arena;
  std::optional<Errand> errand;
};

struct PoolJob {
  Demand demand;
  // The part of `demand.bytes` that a library allocates, and frees before the scratch is used.
  uint64_t heap_bytes = 0;
  // Called on a worker, unless the job is refused.
  absl::AnyInvocable<void(const Workspace&)> run;
  // Called exactly once, last, with no lock held. Any thread may call it, Submit's included.
  absl::AnyInvocable<void(std::optional<Refusal>)> done;
};

// Fixed workers that carry out Admission's decisions in the Arena. Thread-safe.
class Pool {
 public:
  static absl::StatusOr<std::unique_ptr<Pool>> Create(const PoolOptions& options, Events& events);

  // Refuses the queued jobs, stops the running ones and waits for them.
  ~Pool();

  JobId Submit(PoolJob job);
  // Refuses the job or asks it to stop. Harmless once it has ended.
  void Cancel(JobId id);
  // Refuses all new jobs, and queued ones that would not finish by `finish_by`.
  void Drain(Time finish_by);

  // Whether optional work would now keep a login waiting.
  bool IsBusy();
  bool HasIdleWorker();
  Backlog CurrentBacklog();
  const PoolOptions& options() const { return options_; }
  const Arena& arena() const { return *arena_; }

 private:
  class LaneCrew;
  struct Entry {
    PoolJob job;
    Time submitted;
    std::stop_source stop;
  };
  // Tasks of a running job that idle workers may take.
  struct Batch {
    absl::FunctionRef<void(uint32_t)> task;
    Priority priority;
    uint32_t count;
    uint32_t taken = 0;
    uint32_t finished = 0;
    std::condition_variable all_finished;
  };
  enum class ErrandState { kFree, kRunning, kRecalled };
  using Lock = std::unique_lock<std::mutex>;

  Pool(const PoolOptions& options, const Layout& layout, std::unique_ptr<Arena> arena,
       Events& events);
  void CarryOut(const Admission::Decisions& decisions, Lock lock, int awake_workers = 0);
  void WakeWorkers(int count, Lock& lock);
  void Work();
  void RunErrand(Lock& lock);
  void RunNextJob(Lock lock);
  void RunNextTask(Batch& batch, Lock& lock);
  void ExpireQueuedJobs();
  void ReportBusy(Priority priority, Time since);

  const PoolOptions options_;
  Events& events_;
  const std::unique_ptr<Arena> arena_;

  // ThreadSanitizer understands std::mutex, but not a prebuilt absl::Mutex.
  std::mutex mutex_;
  Admission admission_;
  JobId last_id_ = 0;
  std::map<JobId, Entry> entries_;
  std::deque<Admission::Started> ready_;
  std::vector<Batch*> batches_;  // Those with tasks not yet taken.
  Time timer_wakes_at_ = Time::min();
  ErrandState errand_state_ = ErrandState::kFree;
  bool stopping_ = false;
  std::condition_variable worker_wanted_;
  std::condition_variable timer_wanted_;
  std::vector<std::thread> threads_;
};

}  // namespace saltmill
