#include "server/io/engine.h"

#include <algorithm>
#include <memory>
#include <vector>

#include "server/io/listener.h"

namespace saltmill {
namespace {

using grpc_event_engine::experimental::EndpointConfig;
using grpc_event_engine::experimental::MemoryAllocatorFactory;

// Those for calls, then the one for handshakes, then the one for health.
// Never destroyed, since gRPC may post to them until the process ends.
std::vector<std::unique_ptr<Loop>>& Loops() {
  static auto& loops = *new std::vector<std::unique_ptr<Loop>>;
  return loops;
}

absl::Status OnlyServes() { return absl::UnimplementedError("this engine only serves"); }

// gRPC asks it for nothing but the address to listen on, which is numeric by then.
class Resolver final : public EventEngine::DNSResolver {
 public:
  void LookupHostname(LookupHostnameCallback done, std::string_view name,
                      std::string_view /*default_port*/) override {
    NearestLoop().Post([done = std::move(done), address = SocketAddress::Resolve(name)]() mutable {
      if (!address.ok()) return done(address.status());
      done(std::vector{EventEngine::ResolvedAddress(address->get(), address->size)});
    });
  }
  void LookupSRV(LookupSRVCallback done, std::string_view /*name*/) override { Refuse(done); }
  void LookupTXT(LookupTXTCallback done, std::string_view /*name*/) override { Refuse(done); }

 private:
  static void Refuse(auto& done) {
    NearestLoop().Post([done = std::move(done)]() mutable { done(OnlyServes()); });
  }
};

class Engine final : public EventEngine {
 public:
  bool IsWorkerThread() override { return Loop::Current() != nullptr; }

  void Run(Loop::Task task) override { NearestLoop().Post(std::move(task)); }
  void Run(Closure* closure) override {
    Run([closure] { closure->Run(); });
  }

  // A handle holds a timer's time, and its number together with its loop's.
  TaskHandle RunAfter(Duration wait, Loop::Task task) override {
    Loop& loop = NearestLoop();
    const size_t index =
        std::ranges::find(Loops(), &loop, &std::unique_ptr<Loop>::get) - Loops().begin();
    const Loop::Clock::time_point now = Loop::Clock::now();
    const auto [due, number] =
        loop.PostAt(now + std::clamp(wait, Duration::zero(), Loop::Clock::time_point::max() - now),
                    std::move(task));
    return {
        {due.time_since_epoch().count(), static_cast<intptr_t>(number * Loops().size() + index)}};
  }
  TaskHandle RunAfter(Duration wait, Closure* closure) override {
    return RunAfter(wait, [closure] { closure->Run(); });
  }

  bool Cancel(TaskHandle handle) override {
    const Loop::Clock::time_point due{Duration(handle.keys[0])};
    const uint64_t key = handle.keys[1];
    return Loops()[key % Loops().size()]->Cancel({due, key / Loops().size()});
  }

  absl::StatusOr<std::unique_ptr<Listener>> CreateListener(
      Listener::AcceptCallback on_accept, absl::AnyInvocable<void(absl::Status)> on_shutdown,
      const EndpointConfig& config, std::unique_ptr<MemoryAllocatorFactory> allocators) override {
    auto* port = static_cast<Port*>(config.GetVoidPointer(Port::kArgument));
    if (port == nullptr) return absl::InvalidArgumentError("the server has no Port");
    const std::span loops(Loops());
    return MakeListener({
        .on_accept = std::move(on_accept),
        .on_shutdown = std::move(on_shutdown),
        .allocators = std::move(allocators),
        .port = port->shared_from_this(),
        .loops =
            port->kind() == Port::Kind::kHealth ? loops.last(1) : loops.first(loops.size() - 2),
        .handshake_loop =
            port->kind() == Port::Kind::kTls ? loops[loops.size() - 2].get() : nullptr,
    });
  }

  absl::StatusOr<std::unique_ptr<DNSResolver>> GetDNSResolver(
      const DNSResolver::ResolverOptions& /*options*/) override {
    return std::make_unique<Resolver>();
  }

  ConnectionHandle Connect(OnConnectCallback done, const ResolvedAddress& /*address*/,
                           const EndpointConfig& /*config*/, MemoryAllocator /*allocator*/,
                           Duration /*timeout*/) override {
    Run([done = std::move(done)]() mutable { done(OnlyServes()); });
    return ConnectionHandle::kInvalid;
  }
  bool CancelConnect(ConnectionHandle /*handle*/) override { return false; }
};

}  // namespace

absl::Status RunGrpcOnLoops(int count) {
  std::vector<const char*> names(count, "calls");
  names.insert(names.end(), {"handshakes", "health"});
  for (const char* name : names) {
    absl::StatusOr<std::unique_ptr<Loop>> loop = Loop::Start(name);
    if (!loop.ok()) return loop.status();
    Loops().push_back(*std::move(loop));
  }
  grpc_event_engine::experimental::SetDefaultEventEngine(std::make_shared<Engine>());
  return absl::OkStatus();
}

Loop& NearestLoop() { return Loop::Current() != nullptr ? *Loop::Current() : *Loops().front(); }

}  // namespace saltmill
