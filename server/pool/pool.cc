#include "server/pool/pool.h"

#include <pthread.h>

#include <algorithm>
#include <utility>

#include "server/pool/wait.h"

namespace saltmill {
namespace {

// Below this, waking another worker for each slice costs more than it saves.
constexpr Duration kWorthSharing = std::chrono::milliseconds(4);

// Dear and background jobs must not spread over workers that a login could want.
bool MayShareLanes(const Demand& demand) {
  return demand.expected >= kWorthSharing && !demand.dear &&
         demand.priority != Priority::kBackground;
}

// Threads that share a hash meet after every slice, usually sooner than a sleeping core would wake.
void SpinBriefly(std::unique_lock<std::mutex>& lock, absl::FunctionRef<bool()> until) {
  const Time enough = Clock::now() + std::chrono::microseconds(300);
  while (!until() && Clock::now() < enough) {
    lock.unlock();
    do std::this_thread::yield();
    while (!lock.try_lock());
  }
}

}  // namespace

// Offers a job's lanes to idle workers. They take one task at a time and prefer a job of their own,
// so a new call waits for one task at most.
class Pool::LaneCrew : public Crew {
 public:
  LaneCrew(Pool& pool, Priority priority) : pool_(pool), priority_(priority) {}

  uint32_t Width() const override {
    const Lock lock(pool_.mutex_);
    return 1 + pool_.admission_.idle_workers();
  }

  void Run(uint32_t count, absl::FunctionRef<void(uint32_t)> task) override {
    if (count < 2) return Crew::Run(count, task);
    Batch batch{.task = task, .priority = priority_, .count = count};
    Lock lock(pool_.mutex_);
    pool_.batches_.push_back(&batch);
    pool_.WakeWorkers(std::min<uint32_t>(count - 1, pool_.admission_.idle_workers()), lock);
    lock.lock();
    while (batch.taken < count) pool_.RunNextTask(batch, lock);
    const auto finished = [&] { return batch.finished == count; };
    SpinBriefly(lock, finished);
    batch.all_finished.wait(lock, finished);
  }

 private:
  Pool& pool_;
  Priority priority_;
};

absl::StatusOr<std::unique_ptr<Pool>> Pool::Create(const PoolOptions& options, Events& events) {
  const Layout layout(options.budget_bytes, options.usual_job_bytes, options.workers);
  absl::StatusOr<std::unique_ptr<Arena>> arena = Arena::Create(layout, options.arena);
  if (!arena.ok()) return arena.status();
  return std::unique_ptr<Pool>(new Pool(options, layout, *std::move(arena), events));
}

Pool::Pool(const PoolOptions& options, const Layout& layout, std::unique_ptr<Arena> arena,
           Events& events)
    : options_(options),
      events_(events),
      arena_(std::move(arena)),
      admission_(options.workers, layout, options.queue) {
  for (int i = 0; i < options.workers; ++i) {
    pthread_setname_np(threads_.emplace_back(&Pool::Work, this).native_handle(), "worker");
  }
  threads_.emplace_back(&Pool::ExpireQueuedJobs, this);
}

Pool::~Pool() {
  Drain(Clock::now());
  Lock lock(mutex_);
  std::vector<JobId> ids;
  ids.reserve(entries_.size());
  for (const auto& [id, entry] : entries_) ids.push_back(id);
  lock.unlock();
  for (const JobId id : ids) Cancel(id);

  lock.lock();
  stopping_ = true;
  WakeWorkers(options_.workers, lock);
  timer_wanted_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

JobId Pool::Submit(PoolJob job) {
  Lock lock(mutex_);
  const JobId id = ++last_id_;
  const Time now = Clock::now();
  const Admission::Decisions decisions = admission_.Offer(id, job.demand, now);
  entries_.emplace(id, Entry{std::move(job), now});
  CarryOut(decisions, std::move(lock));
  return id;
}

void Pool::Cancel(JobId id) {
  Lock lock(mutex_);
  const auto entry = entries_.find(id);
  if (entry == entries_.end()) return;
  const std::stop_source stop = entry->second.stop;
  const Admission::Decisions decisions = admission_.Cancel(id, Clock::now());
  CarryOut(decisions, std::move(lock));
  stop.request_stop();
}

void Pool::Drain(Time finish_by) {
  Lock lock(mutex_);
  const Admission::Decisions decisions = admission_.Drain(finish_by, Clock::now());
  CarryOut(decisions, std::move(lock));
}

bool Pool::IsBusy() {
  const Lock lock(mutex_);
  return admission_.logins_are_waiting();
}

bool Pool::HasIdleWorker() {
  const Lock lock(mutex_);
  return admission_.idle_workers() > 0;
}

Backlog Pool::CurrentBacklog() {
  const Lock lock(mutex_);
  return admission_.backlog();
}

// `awake_workers` will look for work without being woken.
void Pool::CarryOut(const Admission::Decisions& decisions, Lock lock, int awake_workers) {
  ready_.insert(ready_.end(), decisions.started.begin(), decisions.started.end());
  std::vector<PoolJob> refused;
  refused.reserve(decisions.refused.size());
  for (const Admission::Refused& job : decisions.refused) {
    refused.push_back(std::move(entries_.extract(job.id).mapped().job));
  }
  events_.PoolChanged(admission_.queue_depth(), admission_.leased_bytes());
  if (admission_.NextExpiry() < timer_wakes_at_) timer_wanted_.notify_one();
  WakeWorkers(std::ssize(decisions.started) - awake_workers, lock);
  for (size_t i = 0; i < refused.size(); ++i) refused[i].done(decisions.refused[i].why);
}

// Releases the lock. The worker on the errand goes first: it is usually the caller.
void Pool::WakeWorkers(int count, Lock& lock) {
  if (count > 0 && errand_state_ == ErrandState::kRunning) {
    errand_state_ = ErrandState::kRecalled;
    options_.errand->recall();
    --count;
  }
  lock.unlock();
  for (; count > 0; --count) worker_wanted_.notify_one();
}

void Pool::Work() {
  const auto wanted = [&] { return !ready_.empty() || !batches_.empty() || stopping_; };
  bool was_helping = false;
  while (true) {
    Lock lock(mutex_);
    if (std::exchange(was_helping, false)) SpinBriefly(lock, wanted);

    if (!wanted()) RunErrand(lock);
    worker_wanted_.wait(lock, wanted);
    if (!ready_.empty()) {
      RunNextJob(std::move(lock));
    } else if (!batches_.empty()) {
      const Priority priority = batches_.front()->priority;
      const Time start = Clock::now();
      RunNextTask(*batches_.front(), lock);
      lock.unlock();
      ReportBusy(priority, start);
      was_helping = true;
    } else {
      return;
    }
  }
}

void Pool::RunErrand(Lock& lock) {
  if (!options_.errand || errand_state_ != ErrandState::kFree) return;
  errand_state_ = ErrandState::kRunning;
  lock.unlock();
  options_.errand->run();
  lock.lock();
  errand_state_ = ErrandState::kFree;
}

void Pool::RunNextJob(Lock lock) {
  const auto [id, extent] = ready_.front();
  ready_.pop_front();
  Entry& entry = entries_.at(id);
  PoolJob job = std::move(entry.job);
  const Time submitted = entry.submitted;
  Workspace workspace{.stop = entry.stop.get_token()};
  lock.unlock();

  const Time start = Clock::now();
  if (job.demand.priority != Priority::kBackground) events_.JobWaited(start - submitted);
  LaneCrew crew(*this, job.demand.priority);
  if (MayShareLanes(job.demand)) workspace.crew = &crew;
  workspace.scratch = arena_->Lend(extent, job.heap_bytes);
  job.run(workspace);
  arena_->TakeBack(extent);
  ReportBusy(job.demand.priority, start);

  lock.lock();
  entries_.erase(id);
  const Admission::Decisions decisions = admission_.Finish(id, Clock::now());
  CarryOut(decisions, std::move(lock), /*awake_workers=*/1);
  job.done(std::nullopt);
}

void Pool::RunNextTask(Batch& batch, Lock& lock) {
  const uint32_t index = batch.taken++;
  if (batch.taken == batch.count) std::erase(batches_, &batch);
  lock.unlock();
  batch.task(index);
  lock.lock();
  if (++batch.finished == batch.count) batch.all_finished.notify_one();
}

void Pool::ExpireQueuedJobs() {
  while (true) {
    Lock lock(mutex_);
    if (stopping_) return;
    timer_wakes_at_ = admission_.NextExpiry();
    WaitUntil(timer_wanted_, lock, timer_wakes_at_);
    timer_wakes_at_ = Time::min();
    const Admission::Decisions decisions = admission_.Advance(Clock::now());
    CarryOut(decisions, std::move(lock));
  }
}

void Pool::ReportBusy(Priority priority, Time since) {
  events_.WorkerWasBusy(kPriorityNames[static_cast<int>(priority)], Clock::now() - since);
}

}  // namespace saltmill
