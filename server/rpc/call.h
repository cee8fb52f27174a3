#pragma once

#include <grpcpp/server_context.h>
#include <grpcpp/support/server_callback.h>

#include <atomic>
#include <mutex>
#include <optional>

#include "absl/functional/any_invocable.h"
#include "server/io/engine.h"
#include "server/metrics/events.h"
#include "server/passwords/job.h"
#include "server/pool/pool.h"
#include "server/rpc/access.h"

namespace saltmill {

// What all of a server's calls share.
struct CallEnvironment {
  Pool& pool;
  Events& events;
  std::atomic<int> in_flight = 0;
  std::atomic<int> held = 0;  // Of those, the ones waiting on a timer.
  std::atomic<size_t> admitted_bytes = 0;
};

// One call, from its arrival until gRPC is done with it, when it deletes itself. Its handler calls
// exactly one of End and Run.
class Call final : public grpc::ServerUnaryReactor {
 public:
  using Work = absl::AnyInvocable<absl::Status(const Turn&)>;

  Call(CallEnvironment& environment, grpc::CallbackServerContext& context, Method method,
       size_t request_bytes);

  void End(const absl::Status& status);

  // Ends the call with what `work` returns, or with the pool's refusal. With no `needs`, `work`
  // runs at once.
  void Run(const std::optional<Needs>& needs, Priority priority, Work work);

  // From within `work`: keeps the answer back until this long after `work` began. No worker waits.
  void HoldFor(Duration duration) { hold_ = duration; }

  // `bytes` are part of the response, to be wiped once it has been sent.
  void WipeWhenDone(std::span<std::byte> bytes) { to_wipe_ = bytes; }

 private:
  void OnCancel() override;
  void OnDone() override;
  void ReturnToLoop(std::optional<Refusal> refusal, const Demand& demand);
  void OnJobEnded(std::optional<Refusal> refusal, const Demand& demand);
  void EndHold();

  CallEnvironment& environment_;
  grpc::CallbackServerContext& context_;
  const Method method_;
  const size_t request_bytes_;
  size_t admitted_bytes_ = 0;
  Loop& loop_ = NearestLoop();
  const Time arrived_ = Clock::now();
  const Time deadline_;
  // gRPC counts a caller's timeout from when it reads the call, which may be this much late.
  const Duration unread_ = loop_.LastDoze();
  std::optional<JobId> job_;
  Time began_;
  absl::Status outcome_;
  Duration hold_{};
  std::mutex hold_mutex_;
  std::optional<Loop::Timer> hold_timer_;
  std::span<std::byte> to_wipe_;
};

}  // namespace saltmill
