// What gRPC demands of an endpoint, over a real TCP connection.

#include "server/io/connection.h"

#include <gmock/gmock.h>
#include <grpc/event_engine/slice.h>
#include <grpc/event_engine/slice_buffer.h>

#include <atomic>
#include <future>
#include <random>
#include <thread>

namespace saltmill {
namespace {

using namespace std::chrono_literals;
namespace engine = grpc_event_engine::experimental;

// Far more than the sockets' own buffers hold.
constexpr size_t kFloodBytes = 8 << 20;

class CountingAllocator : public engine::internal::MemoryAllocatorImpl {
 public:
  grpc_slice MakeSlice(engine::MemoryRequest request) override {
    return grpc_slice_malloc_large(Reserve(request));
  }
  size_t Reserve(engine::MemoryRequest request) override {
    charged += request.min();
    return request.min();
  }
  void Release(size_t /*bytes*/) override {}
  void Shutdown() override {}

  std::atomic<size_t> charged = 0;
};

class GatedPort : public Port {
 public:
  GatedPort() : Port(Kind::kTls) {}
  bool MayRead() override {
    ++asked;
    asked.notify_all();
    return open;
  }

  std::atomic<bool> open = true;
  std::atomic<int> asked = 0;
};

std::string Noise(size_t size) {
  std::mt19937 random(1);
  std::string page(65521, '\0');
  for (char& byte : page) byte = static_cast<char>(random());
  std::string noise;
  while (noise.size() < size) noise += page;
  return noise.substr(0, size);
}

class ConnectionTest : public testing::Test {
 protected:
  void SetUp() override {
    const Descriptor listener = *ListenOn(*SocketAddress::Resolve("127.0.0.1:0"));
    const SocketAddress address = SocketAddress::Of(listener);
    const int small = 64 << 10;
    setsockopt(listener.get(), SOL_SOCKET, SO_SNDBUF, &small, sizeof small);
    setsockopt(peer_.get(), SOL_SOCKET, SO_RCVBUF, &small, sizeof small);
    ASSERT_EQ(connect(peer_.get(), address.get(), address.size), 0);
    Descriptor accepted;
    while (!accepted.is_open()) {
      accepted = Descriptor(accept4(listener.get(), nullptr, nullptr, SOCK_NONBLOCK));
    }
    endpoint_ = MakeEndpoint({std::move(accepted), SocketAddress::Of(peer_), port_,
                              MemoryAllocator(allocator_), *loop_, *handshake_loop_});
  }

  void TearDown() override {
    endpoint_.reset();
    while (port_.use_count() > 1) std::this_thread::yield();  // The connection has the other.
  }

  static absl::AnyInvocable<void(absl::Status)> Callback(std::future<absl::Status>& outcome) {
    std::promise<absl::Status> promise;
    outcome = promise.get_future();
    return [promise = std::move(promise)](absl::Status status) mutable {
      promise.set_value(std::move(status));
    };
  }

  static absl::Status Outcome(std::future<absl::Status> outcome) {
    if (outcome.wait_for(60s) == std::future_status::ready) return outcome.get();
    ADD_FAILURE() << "the callback never came";
    return absl::DeadlineExceededError("");
  }

  std::future<absl::Status> Read() {
    std::future<absl::Status> outcome;
    EXPECT_FALSE(endpoint_->Read(Callback(outcome), &incoming_, {}));
    return outcome;
  }

  // In slices of many sizes, empty ones too.
  std::future<absl::Status> Write(std::string_view bytes) {
    std::mt19937 random(2);
    while (!bytes.empty()) {
      const std::string_view part = bytes.substr(0, random() % (size_t{1} << random() % 14));
      outgoing_.AppendIndexed(engine::Slice::FromCopiedString(part));
      bytes.remove_prefix(part.size());
    }
    std::future<absl::Status> outcome;
    EXPECT_FALSE(endpoint_->Write(Callback(outcome), &outgoing_, {}));
    return outcome;
  }

  std::string TakeIncoming() {
    std::string bytes(incoming_.Length(), '\0');
    incoming_.MoveFirstNBytesIntoBuffer(bytes.size(), bytes.data());
    return bytes;
  }

  void PeerSends(std::string_view bytes) const {
    EXPECT_EQ(send(peer_.get(), bytes.data(), bytes.size(), 0), std::ssize(bytes));
  }

  engine::SliceBuffer incoming_;
  engine::SliceBuffer outgoing_;
  std::unique_ptr<Loop> loop_ = *Loop::Start("test");
  std::unique_ptr<Loop> handshake_loop_ = *Loop::Start("handshakes");
  std::shared_ptr<CountingAllocator> allocator_ = std::make_shared<CountingAllocator>();
  std::shared_ptr<GatedPort> port_ = std::make_shared<GatedPort>();
  Descriptor peer_{socket(AF_INET, SOCK_STREAM, 0)};
  std::unique_ptr<EventEngine::Endpoint> endpoint_;
};

TEST_F(ConnectionTest, EveryByteBeforeACloseIsReadAndCharged) {
  const std::string sent = Noise(kFloodBytes);
  std::jthread peer([&] {
    PeerSends(sent);
    peer_ = Descriptor();
  });
  std::string received;
  while (Outcome(Read()).ok()) received += TakeIncoming();
  EXPECT_TRUE(received == sent);
  EXPECT_EQ(allocator_->charged, sent.size());
  EXPECT_TRUE(absl::IsUnavailable(Outcome(Read())));
}

TEST_F(ConnectionTest, AWriteWaitsForASlowPeerWhileReadsGoOn) {
  const std::string sent = Noise(kFloodBytes);
  std::future<absl::Status> written = Write(sent);
  for (const char* word : {"one", "two"}) {
    PeerSends(word);
    ASSERT_TRUE(Outcome(Read()).ok());
    EXPECT_EQ(TakeIncoming(), word);
  }
  EXPECT_EQ(written.wait_for(0s), std::future_status::timeout);

  std::string received(sent.size(), '\0');
  EXPECT_EQ(recv(peer_.get(), received.data(), received.size(), MSG_WAITALL), std::ssize(sent));
  EXPECT_TRUE(received == sent);
  EXPECT_TRUE(Outcome(std::move(written)).ok());
}

TEST_F(ConnectionTest, ReadsGoToTheHandshakeLoopUntilTheSecondWrite) {
  const auto loop_of_a_read = [&] {
    PeerSends("x");
    std::promise<Loop*> promise;
    std::future<Loop*> loop = promise.get_future();
    endpoint_->Read([promise = std::move(promise)](
                        const absl::Status&) mutable { promise.set_value(Loop::Current()); },
                    &incoming_, {});
    return loop.get();
  };
  for (int writes = 0; writes < 4; ++writes) {
    for (int reads = 0; reads < 3; ++reads) {
      EXPECT_EQ(loop_of_a_read(), writes < 2 ? handshake_loop_.get() : loop_.get());
    }
    EXPECT_TRUE(Outcome(Write("y")).ok());
  }
}

TEST_F(ConnectionTest, APeerThatLeavesFailsWhatIsPendingAndWhatFollows) {
  std::future<absl::Status> read = Read();
  std::future<absl::Status> written = Write(Noise(kFloodBytes));
  peer_ = Descriptor();
  EXPECT_TRUE(absl::IsUnavailable(Outcome(std::move(read))));
  EXPECT_TRUE(absl::IsUnavailable(Outcome(std::move(written))));
  EXPECT_TRUE(absl::IsUnavailable(Outcome(Write("more"))));
}

TEST_F(ConnectionTest, DestroyingItCancelsWhatIsPending) {
  std::future<absl::Status> read = Read();
  std::future<absl::Status> written = Write(Noise(kFloodBytes));
  endpoint_.reset();
  EXPECT_TRUE(absl::IsCancelled(Outcome(std::move(read))));
  EXPECT_TRUE(absl::IsCancelled(Outcome(std::move(written))));
}

TEST_F(ConnectionTest, ReadsWaitForThePortWhileWritesGoOn) {
  port_->open = false;
  PeerSends("later");
  std::future<absl::Status> read = Read();
  for (int asked = 0; asked < 3; asked = port_->asked) port_->asked.wait(asked);
  EXPECT_TRUE(Outcome(Write("now")).ok());
  EXPECT_EQ(read.wait_for(0s), std::future_status::timeout);
  EXPECT_EQ(allocator_->charged, 0);

  port_->open = true;
  ASSERT_TRUE(Outcome(std::move(read)).ok());
  EXPECT_EQ(TakeIncoming(), "later");
}

TEST_F(ConnectionTest, DestroyingItEndsAPause) {
  port_->open = false;
  PeerSends("never");
  std::future<absl::Status> read = Read();
  port_->asked.wait(0);
  endpoint_.reset();
  EXPECT_TRUE(absl::IsCancelled(Outcome(std::move(read))));
  std::this_thread::sleep_for(50ms);  // For ASan to see a timer that outlived it.
}

TEST_F(ConnectionTest, ALastWriteLeavesBeforeTheClose) {
  std::future<absl::Status> written = Write("goodbye");
  endpoint_.reset();
  std::string received(100, '\0');
  received.resize(recv(peer_.get(), received.data(), received.size(), MSG_WAITALL));
  EXPECT_EQ(received, "goodbye");
  EXPECT_TRUE(Outcome(std::move(written)).ok());
}

}  // namespace
}  // namespace saltmill
