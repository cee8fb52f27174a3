#include "server/io/listener.h"

#include <sys/epoll.h>

#include <cerrno>
#include <cstring>

namespace saltmill {
namespace {

using Loops = std::span<const std::unique_ptr<Loop>>;

constexpr auto kPauseWhenShort = std::chrono::milliseconds(100);

// The part of a listener that lives on the loop's thread.
class Acceptor final : public Loop::Socket {
 public:
  Acceptor(Loops loops, Descriptor socket, ListenerHooks& hooks)
      : Socket(*loops.front(), std::move(socket)), loops_(loops), hooks_(hooks) {}

  void Resume() {
    if (descriptor().is_open() && !Watch(EPOLLIN).ok()) Pause();
  }

  void Stop() {
    loop().Cancel(resumption_);
    Close();
  }

 private:
  // Short of descriptors or memory, the socket stays ready, and the loop would spin on it.
  void Pause() {
    Watch(0).IgnoreError();
    resumption_ = loop().PostAt(Loop::Clock::now() + kPauseWhenShort, [this] { Resume(); });
  }

  void OnReady(uint32_t /*events*/) override {
    SocketAddress peer;
    Descriptor socket(
        accept4(descriptor().get(), peer.get(), &peer.size, SOCK_NONBLOCK | SOCK_CLOEXEC));
    if (!socket.is_open()) {
      if (errno != EAGAIN && errno != ECONNABORTED) Pause();
      return;
    }
    Loop& loop = *loops_[accepted_++ % loops_.size()];
    hooks_.on_accept(
        MakeEndpoint(loop, std::move(socket), peer,
                     hooks_.allocators->CreateMemoryAllocator("socket"), hooks_.watcher),
        hooks_.allocators->CreateMemoryAllocator("accepted"));
  }

  const Loops loops_;
  ListenerHooks& hooks_;
  size_t accepted_ = 0;
  Loop::Timer resumption_;
};

class Listener final : public EventEngine::Listener {
 public:
  Listener(Loops loops, ListenerHooks hooks)
      : loops_(loops), hooks_(std::make_unique<ListenerHooks>(std::move(hooks))) {}

  ~Listener() override {
    loops_.front()->Post([acceptor = std::move(acceptor_), hooks = std::move(hooks_)] {
      if (acceptor) acceptor->Stop();
      hooks->on_shutdown(absl::OkStatus());
    });
  }

  absl::StatusOr<int> Bind(const EventEngine::ResolvedAddress& resolved) override {
    if (acceptor_) return absl::UnimplementedError("a listener has one address");
    SocketAddress address{.size = resolved.size()};
    std::memcpy(address.get(), resolved.address(), address.size);
    absl::StatusOr<Descriptor> socket = ListenOn(address);
    if (!socket.ok()) return socket.status();
    const int port = SocketAddress::Of(*socket).Port();
    acceptor_ = std::make_unique<Acceptor>(loops_, *std::move(socket), *hooks_);
    return port;
  }

  absl::Status Start() override {
    if (!acceptor_) return absl::FailedPreconditionError("the listener has no address");
    acceptor_->loop().Post([acceptor = acceptor_.get()] { acceptor->Resume(); });
    return absl::OkStatus();
  }

 private:
  const Loops loops_;
  std::unique_ptr<ListenerHooks> hooks_;
  std::unique_ptr<Acceptor> acceptor_;
};

}  // namespace

std::unique_ptr<EventEngine::Listener> MakeListener(Loops loops, ListenerHooks hooks) {
  return std::make_unique<Listener>(loops, std::move(hooks));
}

}  // namespace saltmill
