#pragma once

#include "absl/status/status.h"
#include "server/io/loop.h"

namespace saltmill {

// Has gRPC do all of its work on loops, for the rest of the process: `count` for calls, one for TLS
// handshakes, which take milliseconds each, and one for the health port. Call it once, before
// anything else of gRPC's. The process can then serve, but cannot make a channel.
//
// gRPC's own engine hands a call from thread to thread, each of which interrupts a worker or wakes
// a core. A loop takes a call from its socket to the pool, or to its refusal, in one go.
absl::Status RunGrpcOnLoops(int count);

// The calling thread's loop, or else the first.
Loop& NearestLoop();

}  // namespace saltmill
