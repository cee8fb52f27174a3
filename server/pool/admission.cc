#include "server/pool/admission.h"

#include <algorithm>
#include <functional>
#include <queue>
#include <ranges>

namespace saltmill {
namespace {

using std::chrono::milliseconds;

// A queue that sheds a job after being occupied for kStanding is overloaded, and counts as shedding
// for kSheddingLasts more.
constexpr Duration kStanding = milliseconds(200);
constexpr Duration kSheddingLasts = milliseconds(500);
constexpr Duration kLongWait = milliseconds(1000);

// A dear job that would leave no memory for a login needs a node with no logins for kQuiet. Unless
// it takes over kMostCrowding, it may instead go once logins have had kCrowdingRest times the last
// one.
constexpr Duration kQuiet = milliseconds(2000);
constexpr Duration kMostCrowding = milliseconds(1500);
constexpr int kCrowdingRest = 4;

// Leaves time for a slower run than usual, and for the answer or the refusal to reach the caller.
Time LatestStart(const Demand& demand, Time deadline, Time now) {
  if (deadline == Time::max()) return deadline;
  const Duration transit = std::min<Duration>((deadline - now) / 10, milliseconds(100));
  return std::max(now, deadline - demand.unread - transit - demand.expected * 5 / 4);
}

// When each of a number of workers will next be free.
using Forecast = std::priority_queue<Time, std::vector<Time>, std::greater<>>;

}  // namespace

// Oldest first is fairest while everyone will be served. Once some are being refused, the newest
// are the ones who can still get a quick answer. A long queue that refuses nobody is served from
// both ends, because a fixed set of callers would otherwise leave its oldest there for good.
bool Admission::Queue::ServesNewestNext(Time now) const {
  return IsShedding(now) || (took_oldest_last && now - jobs.front().arrived > kLongWait);
}

Admission::Waiting Admission::Queue::Take(size_t index) {
  const Waiting job = jobs[index];
  jobs.erase(jobs.begin() + index);
  if (jobs.empty()) shedding_until = {};
  return job;
}

Admission::Refused Admission::Queue::Shed(size_t index, Refusal why, Time now) {
  if (now - occupied_since >= kStanding) shedding_until = now + kSheddingLasts;
  return {Take(index).id, why};
}

Admission::Admission(int workers, Layout layout, QueueLimits limits)
    : workers_(workers),
      dear_workers_(std::max(1, workers / 2)),
      layout_(layout),
      limits_(limits) {}

Admission::Decisions Admission::Offer(JobId id, const Demand& demand, Time now) {
  if (draining_) return {.refused = {{id, Refusal::kDraining}}};
  if (now + demand.fastest > demand.deadline) return {.refused = {{id, Refusal::kNeverInTime}}};

  Level& level = levels_[static_cast<int>(demand.priority)];
  Queue& queue = demand.dear ? level.dear : level.ordinary;
  if (queue.jobs.empty()) queue.occupied_since = now;
  if (!demand.dear && demand.priority != Priority::kBackground) last_login_ = now;
  const Time for_deadline = LatestStart(demand, demand.deadline, now);
  const Time for_limit = now + limits_.max_wait;
  queue.jobs.push_back({id, demand, now, std::min(for_deadline, for_limit),
                        for_deadline < for_limit ? Refusal::kWouldBeLate : Refusal::kQueueFull});

  Decisions decisions = Advance(now);
  ShedBeyondCount(now, decisions);
  return decisions;
}

Admission::Decisions Admission::Cancel(JobId id, Time now) {
  for (Level& level : levels_) {
    for (Queue* queue : {&level.ordinary, &level.dear}) {
      const auto job = std::ranges::find(queue->jobs, id, &Waiting::id);
      if (job == queue->jobs.end()) continue;
      queue->Take(job - queue->jobs.begin());
      Decisions decisions = Advance(now);
      decisions.refused.push_back({id, Refusal::kCancelled});
      return decisions;
    }
  }
  return {};
}

Admission::Decisions Admission::Finish(JobId id, Time now) {
  const auto job = std::ranges::find(running_, id, &Running::id);
  // One worker cannot be shared out, so its time is: logins get as long as the dear job had.
  if (job->dear && workers_ == 1) dear_turn_from_ = now + (now - job->started);
  if (job->crowds_out_logins) crowding_turn_from_ = now + kCrowdingRest * (now - job->started);
  running_.erase(job);
  return Advance(now);
}

Admission::Decisions Admission::Drain(Time finish_by, Time now) {
  draining_ = true;
  for (Level& level : levels_) {
    for (Queue* queue : {&level.ordinary, &level.dear}) {
      for (Waiting& job : queue->jobs) {
        job.start_by = std::min(job.start_by, LatestStart(job.demand, finish_by, now));
        job.if_late = Refusal::kDraining;
      }
    }
  }
  return Advance(now);
}

Admission::Decisions Admission::Advance(Time now) {
  Decisions decisions;
  ShedLateJobs(now, decisions);
  Dispatch(now, decisions);
  return decisions;
}

// Plays the queues forward in the order that they would be served, and refuses now each job that
// would start too late, while its caller still has time to try elsewhere. The forecast ignores
// memory and future arrivals, so it errs towards keeping a job; NextExpiry catches the rest.
void Admission::ShedLateJobs(Time now, Decisions& decisions) {
  Forecast any_worker;
  Forecast dear_worker;
  for (const Running& job : running_) {
    any_worker.push(std::max(now, job.expected_end));
    if (job.dear) dear_worker.push(std::max(now, job.expected_end));
  }
  while (std::ssize(any_worker) < workers_) any_worker.push(now);
  while (std::ssize(dear_worker) < dear_workers_) dear_worker.push(now);

  const auto play = [&](Queue& queue, Forecast& forecast) {
    const bool newest_first = queue.IsShedding(now);
    for (size_t kept = 0; kept < queue.jobs.size();) {
      const size_t index = newest_first ? queue.jobs.size() - 1 - kept : kept;
      const Waiting& job = queue.jobs[index];
      const Time start = forecast.top();
      if (start > job.start_by) {
        decisions.refused.push_back(queue.Shed(index, job.if_late, now));
        continue;
      }
      forecast.pop();
      forecast.push(start + job.demand.expected);
      ++kept;
    }
  };
  for (Level& level : levels_) {
    play(level.ordinary, any_worker);
    play(level.dear, dear_worker);
  }
}

// Only an arrival can pass the limit, so one job is enough to shed: the last that would be served.
void Admission::ShedBeyondCount(Time now, Decisions& decisions) {
  size_t queued = 0;
  for (const Level& level : levels_) queued += level.ordinary.jobs.size() + level.dear.jobs.size();
  if (queued <= limits_.max_jobs) return;
  for (Level& level : levels_ | std::views::reverse) {
    Queue& queue = level.dear.jobs.empty() ? level.ordinary : level.dear;
    if (queue.jobs.empty()) continue;
    const size_t last = queue.IsShedding(now) ? 0 : queue.jobs.size() - 1;
    decisions.refused.push_back(queue.Shed(last, Refusal::kQueueFull, now));
    return Dispatch(now, decisions);  // The job that left may have been barring others.
  }
}

void Admission::Dispatch(Time now, Decisions& decisions) {
  held_back_until_ = Time::max();
  bool dear_barred = false;
  for (Level& level : levels_) {
    Bar bar = RetryBlocked(level, dear_barred, now, decisions);
    if (level.blocked && now - level.blocked->since < limits_.max_passing) bar = Bar::kNothing;
    if (bar == Bar::kEverything) return;

    const bool dear_allowed = !dear_barred && bar == Bar::kNothing;
    const bool dear_first = now >= dear_turn_from_;
    if (dear_allowed && dear_first) DispatchQueue(level, level.dear, now, decisions);
    DispatchQueue(level, level.ordinary, now, decisions);
    if (dear_allowed && !dear_first) DispatchQueue(level, level.dear, now, decisions);

    // Lower priorities get no time for passing.
    bar = RetryBlocked(level, dear_barred, now, decisions);
    if (bar == Bar::kEverything) return;
    dear_barred |= bar == Bar::kDearJobs;
  }
}

Admission::Bar Admission::RetryBlocked(Level& level, bool dear_barred, Time now,
                                       Decisions& decisions) {
  if (!level.blocked) return Bar::kNothing;
  for (Queue* queue : {&level.ordinary, &level.dear}) {
    const auto job = std::ranges::find(queue->jobs, level.blocked->id, &Waiting::id);
    if (job == queue->jobs.end()) continue;
    const Demand demand = job->demand;
    if (MustHoldBack(demand, now)) break;
    if (demand.dear && (dear_barred || RunningDearJobs() >= dear_workers_)) return Bar::kDearJobs;
    if (TryStart(*queue, job - queue->jobs.begin(), now, decisions)) break;
    // Holding logins back is no use while a dear job is in the way, and that may be for seconds.
    const bool dear_job_in_the_way = !layout_.Place(demand.bytes, ExtentsInUse(/*dear_only=*/true));
    return dear_job_in_the_way ? Bar::kDearJobs : Bar::kEverything;
  }
  level.blocked.reset();
  return Bar::kNothing;
}

void Admission::DispatchQueue(Level& level, Queue& queue, Time now, Decisions& decisions) {
  uint64_t too_large = UINT64_MAX;
  for (size_t passed = 0; passed < queue.jobs.size() && HasWorkerFor(queue.jobs[0].demand);) {
    const bool newest = queue.ServesNewestNext(now);
    const size_t index = newest ? queue.jobs.size() - 1 - passed : passed;
    const Waiting job = queue.jobs[index];
    if (MustHoldBack(job.demand, now)) {
      ++passed;
      continue;
    }
    if (job.demand.bytes < too_large && TryStart(queue, index, now, decisions)) {
      // Counting the jobs passed from the other end would skip some that were never tried.
      passed = 0;
      continue;
    }
    if (!level.blocked) level.blocked = Blocked{job.id, now};
    too_large = std::min(too_large, job.demand.bytes);
    ++passed;
  }
}

bool Admission::TryStart(Queue& queue, size_t index, Time now, Decisions& decisions) {
  const Demand demand = queue.jobs[index].demand;
  if (!HasWorkerFor(demand)) return false;
  const std::optional<Extent> extent =
      layout_.Place(demand.bytes, ExtentsInUse(/*dear_only=*/false));
  if (!extent) return false;
  const JobId id = queue.Take(index).id;
  queue.took_oldest_last = index == 0;
  running_.push_back(
      {id, *extent, now, now + demand.expected, demand.dear, CrowdsOutLogins(demand)});
  decisions.started.push_back({id, *extent});
  return true;
}

bool Admission::HasWorkerFor(const Demand& demand) const {
  return idle_workers() > 0 && (!demand.dear || RunningDearJobs() < dear_workers_);
}

bool Admission::CrowdsOutLogins(const Demand& demand) const {
  // Jobs of the usual size are held to their share by the limit on workers.
  if (!demand.dear || demand.bytes <= layout_.slot_bytes()) return false;
  uint64_t bytes = RoundUpToPages(demand.bytes) + layout_.slot_bytes();
  for (const Extent& extent : ExtentsInUse(/*dear_only=*/true))
    bytes += RoundUpToPages(extent.bytes);
  return bytes > layout_.arena_bytes();
}

bool Admission::MustHoldBack(const Demand& demand, Time now) {
  if (!CrowdsOutLogins(demand)) return false;
  Time until = last_login_ + kQuiet;
  if (demand.expected <= kMostCrowding) until = std::min(until, crowding_turn_from_);
  if (now >= until) return false;
  held_back_until_ = std::min(held_back_until_, until);
  return true;
}

int Admission::RunningDearJobs() const {
  return std::ranges::count(running_, true, &Running::dear);
}

std::vector<Extent> Admission::ExtentsInUse(bool dear_only) const {
  std::vector<Extent> extents;
  for (const Running& job : running_) {
    if (job.dear || !dear_only) extents.push_back(job.extent);
  }
  return extents;
}

Time Admission::NextExpiry() const {
  Time next = held_back_until_;
  for (const Level& level : levels_) {
    for (const Queue* queue : {&level.ordinary, &level.dear}) {
      for (const Waiting& job : queue->jobs) next = std::min(next, job.start_by);
    }
  }
  return next;
}

uint64_t Admission::leased_bytes() const {
  uint64_t bytes = 0;
  for (const Running& job : running_) bytes += job.extent.bytes;
  return bytes;
}

size_t Admission::queue_depth() const {
  size_t depth = 0;
  for (const Level& level : levels_ | std::views::take(static_cast<int>(Priority::kBackground))) {
    depth += level.ordinary.jobs.size() + level.dear.jobs.size();
  }
  return depth;
}

bool Admission::logins_are_waiting() const {
  return std::ranges::any_of(levels_ | std::views::take(static_cast<int>(Priority::kBackground)),
                             [](const Level& level) { return !level.ordinary.jobs.empty(); });
}

Backlog Admission::backlog() const {
  if (idle_workers() > 0) return {};
  Duration work{};
  for (const Level& level : levels_ | std::views::take(static_cast<int>(Priority::kBackground))) {
    for (const Waiting& job : level.ordinary.jobs) work += job.demand.expected;
  }
  return {.work = work / workers_, .oldest_start = running_.front().started};
}

}  // namespace saltmill
