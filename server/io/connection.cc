#include "server/io/connection.h"

#include <grpc/event_engine/slice.h>
#include <grpc/event_engine/slice_buffer.h>
#include <sys/epoll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <optional>

#include "kernels/common/secret.h"

namespace saltmill {
namespace {

using grpc_event_engine::experimental::Slice;
using grpc_event_engine::experimental::SliceBuffer;
using Callback = absl::AnyInvocable<void(absl::Status)>;

// 12 logins, or at worst 150 empty calls that take 2.5 MiB before the Port hears of more.
constexpr size_t kBytesARead = 2 << 10;
// A connection's turn lasts until it has no more to read, or for this many reads. Were each read a
// turn, every connection of a busy server would keep a half-read call in memory.
constexpr int kReadsATurn = 16;
// However a client paces its bytes, a TLS server has signed by the time of its second write.
constexpr int kWritesOfAHandshake = 2;
constexpr size_t kSlicesASend = 256;
constexpr auto kPauseInReading = std::chrono::milliseconds(20);

// The part of an endpoint that lives on the loop's thread.
class Connection final : public Loop::Socket {
 public:
  explicit Connection(Accepted accepted)
      : Socket(accepted.loop, std::move(accepted.socket)),
        allocator_(std::move(accepted.allocator)),
        port_(std::move(accepted.port)),
        handshake_loop_(accepted.handshake_loop) {
    port_->OnOpened();
  }
  ~Connection() override { port_->OnClosed(); }

  void Read(Callback done, SliceBuffer* buffer) {
    read_ = {std::move(done), buffer};
    WatchPending();
    if (read_.done && reads_left_ > 0) Receive();
  }

  void Write(Callback done, SliceBuffer* buffer) {
    write_ = {std::move(done), buffer};
    writes_ = std::min(writes_ + 1, kWritesOfAHandshake);
    if (descriptor().is_open()) Send();
    WatchPending();
  }

  // Ends what is pending, and all that is asked later, with `why`.
  void Fail(const absl::Status& why) {
    failure_.Update(why);
    if (pause_) loop().Cancel(*pause_);
    Close();
    End(read_, failure_, loop());
    End(write_, failure_, loop());
  }

 private:
  struct Operation {
    Callback done;
    SliceBuffer* buffer = nullptr;
  };

  static void End(Operation& operation, absl::Status status, Loop& on) {
    if (!operation.done) return;
    on.Post([done = std::exchange(operation.done, nullptr), status = std::move(status)]() mutable {
      done(std::move(status));
    });
  }

  void WatchPending() {
    if (!failure_.ok()) return Fail(failure_);
    const uint32_t events = (read_.done && !pause_ ? EPOLLIN : 0U) | (write_.done ? EPOLLOUT : 0U);
    if (const absl::Status status = Watch(events); !status.ok()) Fail(status);
  }

  void OnReady(uint32_t events) override {
    if (write_.done && (events & ~EPOLLIN) != 0) Send();
    // gRPC nearly always asks for more at once, so the watch stays as it is after a read.
    if (!read_.done || pause_ || (events & ~EPOLLOUT) == 0) return WatchPending();
    reads_left_ = kReadsATurn;
    Receive();
  }

  void Pause() {
    reads_left_ = 0;
    pause_ = loop().PostAt(Loop::Clock::now() + kPauseInReading, [this] {
      pause_.reset();
      WatchPending();
    });
    WatchPending();
  }

  void Receive() {
    if (!port_->MayRead()) return Pause();
    std::array<std::byte, kBytesARead> bytes;
    const ssize_t count = recv(descriptor().get(), bytes.data(), bytes.size(), 0);
    reads_left_ = count == std::ssize(bytes) ? reads_left_ - 1 : 0;
    if (count < 0 && errno == EAGAIN) return;
    if (count < 0) return Fail(SystemError());
    if (count == 0) return Fail(absl::UnavailableError("the peer closed the connection"));
    port_->OnReceived(count);
    // An exact copy, so that an idle connection holds no buffer and a waiting call pins no more.
    const grpc_slice slice = allocator_.MakeSlice(count);
    std::memcpy(slice.data.refcounted.bytes, bytes.data(), count);
    Wipe(std::span(bytes).first(count));
    read_.buffer->Clear();
    read_.buffer->Append(Slice(slice));
    End(read_, absl::OkStatus(), writes_ < kWritesOfAHandshake ? handshake_loop_ : loop());
  }

  void Send() {
    SliceBuffer& unsent = *write_.buffer;
    while (unsent.Length() != 0) {
      std::array<iovec, kSlicesASend> parts;
      msghdr message{.msg_iov = parts.data(), .msg_iovlen = std::min(unsent.Count(), parts.size())};
      for (size_t i = 0; i < message.msg_iovlen; ++i) {
        parts[i] = {const_cast<uint8_t*>(unsent[i].data()), unsent[i].size()};
      }
      const ssize_t count = sendmsg(descriptor().get(), &message, MSG_NOSIGNAL);
      if (count < 0 && errno == EAGAIN) return;
      if (count < 0) return Fail(SystemError());
      SliceBuffer sent;
      unsent.MoveFirstNBytesIntoSliceBuffer(count, sent);
    }
    End(write_, absl::OkStatus(), loop());
  }

  MemoryAllocator allocator_;
  const std::shared_ptr<Port> port_;
  Loop& handshake_loop_;
  int reads_left_ = 0;  // Of this turn.
  std::optional<Loop::Timer> pause_;
  int writes_ = 0;
  Operation read_;
  Operation write_;
  absl::Status failure_;
};

// gRPC calls this from any thread. Each request goes to the loop as a task, so they stay in order,
// and answers that are ready together leave in one write.
class Endpoint final : public EventEngine::Endpoint {
 public:
  Endpoint(const SocketAddress& local, const SocketAddress& peer,
           std::unique_ptr<Connection> connection)
      : local_(local.get(), local.size),
        peer_(peer.get(), peer.size),
        connection_(std::move(connection)) {}

  ~Endpoint() override {
    Loop& loop = connection_->loop();
    loop.Post([&loop, connection = std::move(connection_)]() mutable {
      connection->Fail(absl::CancelledError("closed"));
      // A pause that was too late to cancel ends before this.
      loop.Post([last = std::move(connection)] {});
    });
  }

  bool Read(Callback done, SliceBuffer* buffer, ReadArgs /*hints*/) override {
    return Post(&Connection::Read, std::move(done), buffer);
  }

  bool Write(Callback done, SliceBuffer* buffer, WriteArgs /*hints*/) override {
    return Post(&Connection::Write, std::move(done), buffer);
  }

  const EventEngine::ResolvedAddress& GetLocalAddress() const override { return local_; }
  const EventEngine::ResolvedAddress& GetPeerAddress() const override { return peer_; }
  std::shared_ptr<TelemetryInfo> GetTelemetryInfo() const override { return nullptr; }

 private:
  // Returns false, which tells gRPC to wait for `done`.
  bool Post(void (Connection::*start)(Callback, SliceBuffer*), Callback done, SliceBuffer* buffer) {
    connection_->loop().Post([start, on = connection_.get(), done = std::move(done),
                              buffer]() mutable { (on->*start)(std::move(done), buffer); });
    return false;
  }

  const EventEngine::ResolvedAddress local_;
  const EventEngine::ResolvedAddress peer_;
  std::unique_ptr<Connection> connection_;
};

}  // namespace

std::unique_ptr<EventEngine::Endpoint> MakeEndpoint(Accepted accepted) {
  const SocketAddress local = SocketAddress::Of(accepted.socket);
  const SocketAddress peer = accepted.peer;
  return std::make_unique<Endpoint>(local, peer, std::make_unique<Connection>(std::move(accepted)));
}

}  // namespace saltmill
