#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "server/pool/demand.h"
#include "server/pool/layout.h"

namespace saltmill {

using JobId = uint64_t;

struct QueueLimits {
  size_t max_jobs = 1024;
  // A job is refused as soon as the work ahead of it says that it would wait longer than this.
  Duration max_wait = std::chrono::seconds(10);
  // How long smaller jobs may pass one that waits for memory.
  Duration max_passing = std::chrono::milliseconds(100);
};

// Decides which jobs run, where in the arena, and which are refused. It has no threads and no
// clock: each event brings the time, which never goes back, and returns what follows from it. Every
// job offered is either started or refused, exactly once. docs/architecture.md gives the policy.
class Admission {
 public:
  struct Started {
    JobId id;
    Extent extent;
  };
  struct Refused {
    JobId id;
    Refusal why;
  };
  struct Decisions {
    std::vector<Started> started;
    std::vector<Refused> refused;
  };

  Admission(int workers, Layout layout, QueueLimits limits = {});

  Decisions Offer(JobId id, const Demand& demand, Time now);
  // Refuses the job if it is still queued.
  Decisions Cancel(JobId id, Time now);
  // A started job gives back its worker and its memory.
  Decisions Finish(JobId id, Time now);
  // Refuses all new jobs, and queued ones that would not finish by `finish_by`.
  Decisions Drain(Time finish_by, Time now);
  // Lets time pass. Call it just after NextExpiry().
  Decisions Advance(Time now);

  // The first time after which a queued job must be looked at again, or Time::max().
  Time NextExpiry() const;

  int idle_workers() const { return workers_ - static_cast<int>(running_.size()); }
  uint64_t leased_bytes() const;
  // Queued jobs, background ones aside.
  size_t queue_depth() const;
  // Whether a queued job of ordinary cost, above the background, wants the next free worker.
  bool logins_are_waiting() const;
  Backlog backlog() const;

 private:
  struct Waiting {
    JobId id;
    Demand demand;
    Time arrived;
    Time start_by;
    Refusal if_late;
  };
  struct Running {
    JobId id;
    Extent extent;
    Time started;
    Time expected_end;
    bool dear;
    bool crowds_out_logins;
  };
  struct Queue {
    std::vector<Waiting> jobs;  // Oldest first.
    Time occupied_since;
    Time shedding_until;
    bool took_oldest_last = false;

    bool IsShedding(Time now) const { return now < shedding_until; }
    bool ServesNewestNext(Time now) const;
    Waiting Take(size_t index);
    Refused Shed(size_t index, Refusal why, Time now);
  };
  // The first job of a priority that found a worker but no memory.
  struct Blocked {
    JobId id;
    Time since;
  };
  struct Level {
    Queue ordinary;
    Queue dear;
    std::optional<Blocked> blocked;
  };
  // What a job that waits for memory keeps from starting.
  enum class Bar { kNothing, kDearJobs, kEverything };

  void ShedLateJobs(Time now, Decisions& decisions);
  void ShedBeyondCount(Time now, Decisions& decisions);
  void Dispatch(Time now, Decisions& decisions);
  Bar RetryBlocked(Level& level, bool dear_barred, Time now, Decisions& decisions);
  void DispatchQueue(Level& level, Queue& queue, Time now, Decisions& decisions);
  bool TryStart(Queue& queue, size_t index, Time now, Decisions& decisions);
  bool HasWorkerFor(const Demand& demand) const;
  bool CrowdsOutLogins(const Demand& demand) const;
  bool MustHoldBack(const Demand& demand, Time now);
  int RunningDearJobs() const;
  std::vector<Extent> ExtentsInUse(bool dear_only) const;

  int workers_;
  int dear_workers_;
  Layout layout_;
  QueueLimits limits_;
  std::array<Level, kPriorityNames.size()> levels_;
  std::vector<Running> running_;  // Oldest first.
  Time dear_turn_from_;
  Time crowding_turn_from_;
  Time last_login_;
  Time held_back_until_ = Time::max();
  bool draining_ = false;
};

}  // namespace saltmill
