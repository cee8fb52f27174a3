#pragma once

#include <grpc/event_engine/event_engine.h>

#include <memory>

#include "server/io/loop.h"
#include "server/io/port.h"

namespace saltmill {

using grpc_event_engine::experimental::EventEngine;
using grpc_event_engine::experimental::MemoryAllocator;

struct Accepted {
  Descriptor socket;
  SocketAddress peer;
  std::shared_ptr<Port> port;
  MemoryAllocator allocator;  // Charged for what is read.
  Loop& loop;                 // Does all of the reads and writes.
  Loop& handshake_loop;       // Where gRPC gets what is read, until a TLS handshake is over.
};

// Gives the connection to gRPC.
std::unique_ptr<EventEngine::Endpoint> MakeEndpoint(Accepted accepted);

}  // namespace saltmill
