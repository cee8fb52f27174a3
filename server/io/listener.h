#pragma once

#include <memory>
#include <span>

#include "server/io/connection.h"
#include "server/io/loop.h"

namespace saltmill {

struct ListenerSetup {
  EventEngine::Listener::AcceptCallback on_accept;
  absl::AnyInvocable<void(absl::Status)> on_shutdown;
  std::unique_ptr<grpc_event_engine::experimental::MemoryAllocatorFactory> allocators;
  std::shared_ptr<Port> port;
  // It accepts on the first, and deals connections out to all of them in turn.
  std::span<const std::unique_ptr<Loop>> loops;
  Loop* handshake_loop;  // Null without TLS.
};

std::unique_ptr<EventEngine::Listener> MakeListener(ListenerSetup setup);

}  // namespace saltmill
