#include "server/io/connection.h"

#include <grpc/event_engine/slice.h>
#include <grpc/event_engine/slice_buffer.h>
#include <sys/epoll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>

#include "kernels/common/secret.h"

namespace saltmill {
namespace {

using grpc_event_engine::experimental::Slice;
using grpc_event_engine::experimental::SliceBuffer;
using Callback = absl::AnyInvocable<void(absl::Status)>;

// One turn of a connection: about a hundred logins, or a whole TLS record.
constexpr size_t kBytesARead = 17 << 10;
constexpr size_t kSlicesASend = 256;

// The part of an endpoint that lives on the loop's thread.
class Connection final : public Loop::Socket {
 public:
  Connection(Loop& loop, Descriptor socket, MemoryAllocator allocator,
             std::shared_ptr<PortWatcher> watcher)
      : Socket(loop, std::move(socket)),
        allocator_(std::move(allocator)),
        watcher_(std::move(watcher)) {
    watcher_->OnOpened();
  }
  ~Connection() override { watcher_->OnClosed(); }

  void Read(Callback done, SliceBuffer* buffer) {
    read_ = {std::move(done), buffer};
    WatchPending();
  }

  void Write(Callback done, SliceBuffer* buffer) {
    write_ = {std::move(done), buffer};
    if (descriptor().is_open()) Send();
    WatchPending();
  }

  // Ends what is pending, and all that is asked later, with `why`.
  void Fail(const absl::Status& why) {
    failure_.Update(why);
    Close();
    End(read_, failure_);
    End(write_, failure_);
  }

 private:
  struct Operation {
    Callback done;
    SliceBuffer* buffer = nullptr;
  };

  void End(Operation& operation, absl::Status status) {
    if (!operation.done) return;
    loop().Post([done = std::exchange(operation.done, nullptr),
                 status = std::move(status)]() mutable { done(std::move(status)); });
  }

  void WatchPending() {
    if (!failure_.ok()) return Fail(failure_);
    const uint32_t events = (read_.done ? EPOLLIN : 0U) | (write_.done ? EPOLLOUT : 0U);
    if (const absl::Status status = Watch(events); !status.ok()) Fail(status);
  }

  void OnReady(uint32_t events) override {
    if (write_.done && (events & ~EPOLLIN) != 0) Send();
    // gRPC nearly always asks for more at once, so the watch stays as it is after a read.
    if (read_.done && (events & ~EPOLLOUT) != 0) return Receive();
    WatchPending();
  }

  void Receive() {
    std::array<std::byte, kBytesARead> bytes;
    const ssize_t count = recv(descriptor().get(), bytes.data(), bytes.size(), 0);
    if (count < 0 && errno == EAGAIN) return;
    if (count < 0) return Fail(SystemError());
    if (count == 0) return Fail(absl::UnavailableError("the peer closed the connection"));
    watcher_->OnReceived(count);
    // An exact copy, so that an idle connection holds no buffer and a waiting call pins no more.
    const grpc_slice slice = allocator_.MakeSlice(count);
    std::memcpy(slice.data.refcounted.bytes, bytes.data(), count);
    Wipe(std::span(bytes).first(count));
    read_.buffer->Clear();
    read_.buffer->Append(Slice(slice));
    End(read_, absl::OkStatus());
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
    End(write_, absl::OkStatus());
  }

  MemoryAllocator allocator_;
  const std::shared_ptr<PortWatcher> watcher_;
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
    loop.Post([last = std::move(connection_)] { last->Fail(absl::CancelledError("closed")); });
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

std::unique_ptr<EventEngine::Endpoint> MakeEndpoint(Loop& loop, Descriptor socket,
                                                    const SocketAddress& peer,
                                                    MemoryAllocator allocator,
                                                    std::shared_ptr<PortWatcher> watcher) {
  const SocketAddress local = SocketAddress::Of(socket);
  return std::make_unique<Endpoint>(
      local, peer,
      std::make_unique<Connection>(loop, std::move(socket), std::move(allocator),
                                   std::move(watcher)));
}

}  // namespace saltmill
