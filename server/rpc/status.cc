#include "server/rpc/status.h"

#include <algorithm>
#include <string>

#include "absl/random/random.h"
#include "absl/strings/str_format.h"
#include "saltmill/v1/error_details.pb.h"
#include "server/errors/errors.h"

namespace saltmill {

grpc::Status ToGrpc(const absl::Status& status) {
  if (status.ok()) return grpc::Status::OK;
  const std::string message(status.message());
  const std::optional<Reason> reason = ReasonOf(status);
  if (!reason) {
    // Any other code would tell the caller something of its request that we do not know.
    if (absl::IsCancelled(status)) return grpc::Status::CANCELLED;
    return {absl::IsDeadlineExceeded(status) ? grpc::DEADLINE_EXCEEDED : grpc::INTERNAL, message};
  }
  v1::RpcErrorInfo info;
  info.set_reason(NameOf(*reason));
  info.set_domain("saltmill");
  v1::RpcStatus details;
  details.set_code(status.raw_code());
  details.set_message(message);
  v1::RpcDetail& detail = *details.add_details();
  detail.set_type_url("type.googleapis.com/google.rpc.ErrorInfo");
  detail.set_value(info.SerializeAsString());
  return {static_cast<grpc::StatusCode>(status.raw_code()), message, details.SerializeAsString()};
}

absl::Status StatusOf(Refusal refusal, const Demand& demand) {
  using Milliseconds = std::chrono::duration<double, std::milli>;
  switch (refusal) {
    case Refusal::kQueueFull:
      return Error(Reason::kOverloaded, "this node is overloaded: its queue is full");
    case Refusal::kWouldBeLate:
      return Error(Reason::kDeadlineTooShort,
                   "this node is too busy to finish the call by its deadline");
    case Refusal::kNeverInTime:
      return Error(Reason::kDeadlineTooShort,
                   absl::StrFormat("the deadline is too short: the job takes at least %.1f ms",
                                   Milliseconds(demand.fastest).count()));
    case Refusal::kDraining:
      return Error(Reason::kDraining, "this node is shutting down");
    case Refusal::kCancelled:
      break;
  }
  return absl::CancelledError();
}

int PushbackMilliseconds(Refusal refusal, Priority priority, Duration time_left) {
  if (refusal == Refusal::kNeverInTime || refusal == Refusal::kCancelled) return -1;
  // A later retry would turn a clear refusal into a timeout.
  const auto between = [latest = time_left / std::chrono::milliseconds(2)](int least, int most) {
    thread_local absl::InsecureBitGen random;
    const int capped = static_cast<int>(std::clamp<int64_t>(latest, 1, most));
    return absl::Uniform(absl::IntervalClosed, random, std::max(1, least * capped / most), capped);
  };
  if (refusal == Refusal::kDraining) return between(1, 20);
  return priority == Priority::kBackground ? between(500, 1500) : between(20, 100);
}

}  // namespace saltmill
