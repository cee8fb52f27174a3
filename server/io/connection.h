#pragma once

#include <grpc/event_engine/event_engine.h>

#include <memory>

#include "server/io/loop.h"
#include "server/io/watcher.h"

namespace saltmill {

using grpc_event_engine::experimental::EventEngine;
using grpc_event_engine::experimental::MemoryAllocator;

// Gives gRPC an accepted socket, whose reads and writes all happen on `loop`. What it reads is
// charged to `allocator`.
std::unique_ptr<EventEngine::Endpoint> MakeEndpoint(Loop& loop, Descriptor socket,
                                                    const SocketAddress& peer,
                                                    MemoryAllocator allocator,
                                                    std::shared_ptr<PortWatcher> watcher);

}  // namespace saltmill
