#include "server/rpc/call.h"

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "kernels/common/secret.h"
#include "server/errors/errors.h"
#include "server/rpc/demand_of.h"
#include "server/rpc/doze.h"
#include "server/rpc/status.h"

namespace saltmill {
namespace {

using std::chrono::duration_cast;

// gRPC gives deadlines on the system clock, which may be set while a job waits.
Time DeadlineOf(const grpc::CallbackServerContext& context) {
  const auto left = context.deadline() - std::chrono::system_clock::now();
  return left > std::chrono::days(365) ? Time::max() : Clock::now() + left;
}

// A caller's own timer fires a little before ours, and reaches us as a cancellation.
constexpr Duration kDeadlineSkew = std::chrono::milliseconds(20);

// Both limits go by priority: the lower ones stop sooner, and leave room for the higher.
// Mismatches may be held for long, and must leave room for other calls.
constexpr std::array<int, kPriorityNames.size()> kMaxHeldCalls = {1024, 896, 512, 0};
// Of calls that are queued, running or held. A queue full of the longest passwords just fits.
constexpr std::array<size_t, kPriorityNames.size()> kMaxAdmittedBytes = {25 << 20, 24 << 20,
                                                                         23 << 20, 12 << 20};

// What a call keeps in memory until it ends, as measured.
size_t FootprintOf(const grpc::CallbackServerContext& context, size_t request_bytes) {
  constexpr size_t kEmptyCall = 18 << 10;
  constexpr size_t kEmptyHeader = 160;
  size_t bytes = kEmptyCall + request_bytes;
  for (const auto& [name, value] : context.client_metadata())
    bytes += kEmptyHeader + name.size() + value.size();
  return bytes;
}

// With this much time left, a caller can wait for its refusal to leave with the next answer.
constexpr Duration kPatientCaller = 10 * Loop::kLongestPutOff;

}  // namespace

Call::Call(CallEnvironment& environment, grpc::CallbackServerContext& context, Method method,
           size_t request_bytes)
    : environment_(environment),
      context_(context),
      method_(method),
      request_bytes_(request_bytes),
      deadline_(DeadlineOf(context)) {
  ++environment_.in_flight;
}

void Call::End(const absl::Status& status) {
  environment_.admitted_bytes -= admitted_bytes_;
  const Time now = Clock::now();
  absl::Status outcome = status;
  if (context_.IsCancelled() || absl::IsCancelled(status)) {
    const bool late = now + unread_ + kDeadlineSkew >= deadline_;
    outcome = late ? absl::DeadlineExceededError("the deadline passed") : absl::CancelledError();
  }
  grpc::Status answer = ToGrpc(outcome);
  const std::optional<Reason> reason = ReasonOf(outcome);
  environment_.events.CallEnded(
      NameOf(method_), absl::StatusCodeToString(static_cast<absl::StatusCode>(answer.error_code())),
      reason ? NameOf(*reason) : "", now - arrived_);
  // With no initial metadata sent, an error goes trailers-only, which is what clients retry.
  Finish(std::move(answer));
}

void Call::Run(const std::optional<Needs>& needs, Priority priority, Work work) {
  if (!needs) return End(work(Turn{}));
  Demand demand = DemandOf(*needs, priority, deadline_);
  demand.unread = unread_;
  const int level = static_cast<int>(priority);
  const size_t footprint = FootprintOf(context_, request_bytes_);
  if (environment_.admitted_bytes + footprint > kMaxAdmittedBytes[level] ||
      (method_ == Method::kVerify && environment_.held >= kMaxHeldCalls[level])) {
    return OnJobEnded(Refusal::kQueueFull, demand);
  }
  environment_.admitted_bytes += admitted_bytes_ = footprint;

  const auto can_spare = [this](std::chrono::duration<double> extra) {
    return Clock::now() + duration_cast<Duration>(2 * extra) < deadline_ &&
           !environment_.pool.IsBusy();
  };
  job_ = environment_.pool.Submit({
      .demand = demand,
      .heap_bytes = needs->heap_bytes,
      .run =
          [this, can_spare, work = std::move(work)](const Workspace& workspace) mutable {
            began_ = Clock::now();
            outcome_ = work({workspace, can_spare});
          },
      .done = [this, demand](std::optional<Refusal> refusal) { ReturnToLoop(refusal, demand); },
  });
  loop_.DozeUntil(DozeEnd(Clock::now(), environment_.pool.CurrentBacklog()));
}

void Call::ReturnToLoop(std::optional<Refusal> refusal, const Demand& demand) {
  // The pool may refuse a whole batch before the first refusal is sent.
  if (refusal) environment_.admitted_bytes -= std::exchange(admitted_bytes_, 0);
  Loop::Task answer = [this, refusal, demand] { OnJobEnded(refusal, demand); };
  const bool shed = refusal == Refusal::kQueueFull || refusal == Refusal::kWouldBeLate;
  if (shed && Clock::now() + kPatientCaller < deadline_) return loop_.PutOff(std::move(answer));
  // A refusal may come from a thread that holds gRPC's locks, and a busy worker has more to do.
  if (refusal || !environment_.pool.HasIdleWorker()) return loop_.Post(std::move(answer));
  loop_.PostAndHelp(std::move(answer));
}

void Call::OnJobEnded(std::optional<Refusal> refusal, const Demand& demand) {
  if (refusal) {
    const int pushback = PushbackMilliseconds(*refusal, demand.priority, deadline_ - Clock::now());
    context_.AddTrailingMetadata("grpc-retry-pushback-ms", std::to_string(pushback));
    return End(StatusOf(*refusal, demand));
  }
  if (const std::optional<Time> since = loop_.DozingSince()) {
    loop_.MoveEndOfDoze(DozeEnd(*since, environment_.pool.CurrentBacklog()));
  }
  const Time release = began_ + hold_;
  if (release <= Clock::now() || context_.IsCancelled()) return End(outcome_);
  ++environment_.held;
  const std::lock_guard lock(hold_mutex_);
  hold_timer_ = loop_.PostAt(release, [this] { EndHold(); });
}

void Call::EndHold() {
  {
    const std::lock_guard lock(hold_mutex_);  // Also waits for OnJobEnded to let go of this.
    hold_timer_.reset();
  }
  --environment_.held;
  End(outcome_);
}

// gRPC calls this only after the handler has returned, so `job_` is settled.
void Call::OnCancel() {
  if (job_) environment_.pool.Cancel(*job_);
  std::unique_lock lock(hold_mutex_);
  if (!hold_timer_ || !loop_.Cancel(*hold_timer_)) return;
  lock.unlock();
  EndHold();
}

void Call::OnDone() {
  Wipe(to_wipe_);
  --environment_.in_flight;
  delete this;
}

}  // namespace saltmill
