#pragma once

#include <grpcpp/support/status.h>

#include "absl/status/status.h"
#include "server/pool/demand.h"

namespace saltmill {

// The status to send, with a google.rpc.ErrorInfo if it has one of the API's reasons.
grpc::Status ToGrpc(const absl::Status& status);

absl::Status StatusOf(Refusal refusal, const Demand& demand);

// The value of `grpc-retry-pushback-ms`: jittered, so that refused callers do not come back
// together, and negative if no replica could do better. It is at most half of `time_left`.
int PushbackMilliseconds(Refusal refusal, Priority priority, Duration time_left);

}  // namespace saltmill
