#include "server/io/listener.h"

#include <sys/epoll.h>

#include <cerrno>
#include <cstring>

namespace saltmill {
namespace {

constexpr auto kPauseWhenShort = std::chrono::milliseconds(100);

// The part of a listener that lives on the loop's thread.
class Acceptor final : public Loop::Socket {
 public:
  Acceptor(Descriptor socket, ListenerSetup& setup)
      : Socket(*setup.loops.front(), std::move(socket)), setup_(setup) {}

  void Resume() {
    if (!descriptor().is_open()) return;
    if (const absl::Status status = Watch(EPOLLIN); !status.ok()) Pause(status);
  }

  void Stop() {
    loop().Cancel(resumption_);
    Close();
  }

 private:
  // Short of descriptors or memory, the socket stays ready, and the loop would spin on it.
  void Pause(const absl::Status& why) {
    setup_.port->OnCannotAccept(why);
    Watch(0).IgnoreError();
    resumption_ = loop().PostAt(Loop::Clock::now() + kPauseWhenShort, [this] { Resume(); });
  }

  void OnReady(uint32_t /*events*/) override {
    SocketAddress peer;
    Descriptor socket(
        accept4(descriptor().get(), peer.get(), &peer.size, SOCK_NONBLOCK | SOCK_CLOEXEC));
    if (!socket.is_open()) {
      if (errno != EAGAIN && errno != ECONNABORTED) Pause(SystemError());
      return;
    }
    Loop& loop = *setup_.loops[accepted_++ % setup_.loops.size()];
    setup_.on_accept(
        MakeEndpoint(
            {.socket = std::move(socket),
             .peer = peer,
             .port = setup_.port,
             .allocator = setup_.allocators->CreateMemoryAllocator("socket"),
             .loop = loop,
             .handshake_loop = setup_.handshake_loop != nullptr ? *setup_.handshake_loop : loop}),
        setup_.allocators->CreateMemoryAllocator("accepted"));
  }

  ListenerSetup& setup_;
  size_t accepted_ = 0;
  Loop::Timer resumption_;
};

class Listener final : public EventEngine::Listener {
 public:
  explicit Listener(ListenerSetup setup)
      : setup_(std::make_unique<ListenerSetup>(std::move(setup))) {}

  ~Listener() override {
    Loop& loop = *setup_->loops.front();
    loop.Post([&loop, acceptor = std::move(acceptor_), setup = std::move(setup_)]() mutable {
      if (acceptor) acceptor->Stop();
      setup->on_shutdown(absl::OkStatus());
      // A resumption that was too late to cancel runs before this.
      loop.Post([last = std::move(acceptor)] {});
    });
  }

  absl::StatusOr<int> Bind(const EventEngine::ResolvedAddress& resolved) override {
    if (acceptor_) return absl::UnimplementedError("a listener has one address");
    SocketAddress address{.size = resolved.size()};
    std::memcpy(address.get(), resolved.address(), address.size);
    absl::StatusOr<Descriptor> socket = ListenOn(address);
    if (!socket.ok()) return socket.status();
    const int port = SocketAddress::Of(*socket).Port();
    acceptor_ = std::make_unique<Acceptor>(*std::move(socket), *setup_);
    return port;
  }

  absl::Status Start() override {
    if (!acceptor_) return absl::FailedPreconditionError("the listener has no address");
    acceptor_->loop().Post([acceptor = acceptor_.get()] { acceptor->Resume(); });
    return absl::OkStatus();
  }

 private:
  std::unique_ptr<ListenerSetup> setup_;
  std::unique_ptr<Acceptor> acceptor_;
};

}  // namespace

std::unique_ptr<EventEngine::Listener> MakeListener(ListenerSetup setup) {
  return std::make_unique<Listener>(std::move(setup));
}

}  // namespace saltmill
