#pragma once

#include <memory>
#include <span>

#include "server/io/connection.h"
#include "server/io/loop.h"

namespace saltmill {

// What gRPC gives a listener.
struct ListenerHooks {
  EventEngine::Listener::AcceptCallback on_accept;
  absl::AnyInvocable<void(absl::Status)> on_shutdown;
  std::unique_ptr<grpc_event_engine::experimental::MemoryAllocatorFactory> allocators;
  std::shared_ptr<PortWatcher> watcher;
};

// Accepts on the first of `loops`, and deals connections out to all of them in turn.
std::unique_ptr<EventEngine::Listener> MakeListener(std::span<const std::unique_ptr<Loop>> loops,
                                                    ListenerHooks hooks);

}  // namespace saltmill
