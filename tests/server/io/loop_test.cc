// The loop on real threads and sockets. This binary also runs under ThreadSanitizer.

#include "server/io/loop.h"

#include <gmock/gmock.h>
#include <sys/epoll.h>

#include <atomic>
#include <future>
#include <random>
#include <semaphore>

#include "absl/strings/str_cat.h"

namespace saltmill {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

// Says when a byte comes.
class Doorbell : public Loop::Socket {
 public:
  Doorbell(Loop& loop, std::pair<Descriptor, Descriptor> ends)
      : Socket(loop, std::move(ends.first)), button_(std::move(ends.second)) {
    loop.Post([this] { EXPECT_TRUE(Watch(EPOLLIN).ok()); });
  }

  void Press() const { ASSERT_EQ(send(button_.get(), "x", 1, 0), 1); }
  bool HeardWithin(std::chrono::milliseconds time) { return heard_.try_acquire_for(time); }
  std::thread::id heard_by() const { return heard_by_; }
  Loop::Clock::duration last_doze() const { return last_doze_; }
  // Recalls the stand-in whenever a byte comes, as a call does that needs a worker.
  void RecallOnHearing() { recalls_ = true; }

 private:
  void OnReady(uint32_t /*events*/) override {
    char byte = 0;
    if (recv(descriptor().get(), &byte, 1, 0) != 1) return;
    heard_by_ = std::this_thread::get_id();
    last_doze_ = loop().LastDoze();
    if (recalls_) loop().RecallStandIn();
    heard_.release();
  }

  Descriptor button_;
  std::atomic<std::thread::id> heard_by_;
  std::atomic<Loop::Clock::duration> last_doze_;
  std::atomic<bool> recalls_ = false;
  std::counting_semaphore<> heard_{0};
};

class LoopTest : public testing::Test {
 protected:
  void TearDown() override { loop_.reset(); }

  Doorbell& AddDoorbell() {
    int ends[2];
    EXPECT_EQ(socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends), 0);
    return doorbell_.emplace(*loop_, std::pair(Descriptor(ends[0]), Descriptor(ends[1])));
  }

  bool Finished() { return finished_.try_acquire_for(60s); }

  // Returns once the doze has begun.
  void DozeFor(Loop::Clock::duration time) {
    loop_->Post([this, time] { loop_->DozeUntil(Loop::Clock::now() + time); });
    bool dozing = false;
    for (int attempt = 0; !dozing; ++attempt) {
      ASSERT_LT(attempt, 60'000);
      std::this_thread::sleep_for(1ms);
      loop_->Post([&] { dozing = loop_->DozingSince().has_value(), finished_.release(); });
      ASSERT_TRUE(Finished());
    }
  }

  // Runs `task` on this thread, once the loop is asleep.
  void RunAsHelper(const std::function<void()>& task) {
    const std::thread::id helper = std::this_thread::get_id();
    bool helped = false;
    for (int attempt = 0; !helped; ++attempt) {
      ASSERT_LT(attempt, 60'000);
      std::this_thread::sleep_for(1ms);
      std::promise<bool> ran;
      std::future<bool> here = ran.get_future();
      loop_->PostAndHelp([&, ran = std::move(ran)]() mutable {
        const bool on_helper = std::this_thread::get_id() == helper;
        if (on_helper) task();
        ran.set_value(on_helper);
      });
      helped = here.get();
    }
  }

  std::unique_ptr<Loop> loop_ = *Loop::Start("test");
  std::optional<Doorbell> doorbell_;
  std::counting_semaphore<> finished_{0};
};

TEST_F(LoopTest, TasksRunInOrderAndNeverWithinPost) {
  std::vector<int> order;
  loop_->Post([&] {
    loop_->Post([&] { order.push_back(2); });
    loop_->PostAndHelp([&] {
      order.push_back(3);
      finished_.release();
    });
    order.push_back(1);
  });
  ASSERT_TRUE(Finished());
  EXPECT_THAT(order, ElementsAre(1, 2, 3));
}

TEST_F(LoopTest, TimersRunInOrderOfTimeAndNeverEarly) {
  const Loop::Clock::time_point start = Loop::Clock::now();
  const Loop::Timer never = loop_->PostAt(Loop::Clock::time_point::max(), [] { ADD_FAILURE(); });
  std::vector<int> order;
  Loop::Timer last;
  loop_->Post([&] {
    for (const int delay : {30, 10, 20}) {
      const Loop::Clock::time_point due = start + std::chrono::milliseconds(delay);
      last = loop_->PostAt(due, [&, delay, due] {
        EXPECT_GE(Loop::Clock::now(), due);
        order.push_back(delay);
        if (order.size() == 3) finished_.release();
      });
    }
  });
  ASSERT_TRUE(Finished());
  EXPECT_THAT(order, ElementsAre(10, 20, 30));
  EXPECT_FALSE(loop_->Cancel(last));
  EXPECT_TRUE(loop_->Cancel(never));
  EXPECT_FALSE(loop_->Cancel(never));
}

TEST_F(LoopTest, WhatAHelperLeavesBehindStillRuns) {
  RunAsHelper([&] {
    EXPECT_EQ(Loop::Current(), loop_.get());
    loop_->PostAt(Loop::Clock::now() + 5ms, [&] { finished_.release(); });
  });
  EXPECT_EQ(Loop::Current(), nullptr);
  ASSERT_TRUE(Finished());

  int links = 1000;
  std::function<void()> chain = [&] { --links > 0 ? loop_->Post(chain) : finished_.release(); };
  RunAsHelper([&] { loop_->Post(chain); });
  ASSERT_TRUE(Finished());
}

TEST_F(LoopTest, AnEndlessChainOfTasksDoesNotShutSocketsOut) {
  Doorbell& doorbell = AddDoorbell();
  std::function<void()> chain = [&chain] { Loop::Current()->Post(chain); };
  loop_->Post(chain);
  doorbell.Press();
  EXPECT_TRUE(doorbell.HeardWithin(60s));
  loop_.reset();
}

TEST_F(LoopTest, ADozingLoopRunsTasksAndTimersButLeavesItsSockets) {
  Doorbell& doorbell = AddDoorbell();
  DozeFor(1h);
  doorbell.Press();
  loop_->Post([&] { finished_.release(); });
  loop_->PostAt(Loop::Clock::now() + 5ms, [&] { finished_.release(); });
  EXPECT_TRUE(Finished() && Finished());
  EXPECT_FALSE(doorbell.HeardWithin(50ms));
}

TEST_F(LoopTest, ADozeEndsWhereItWasLastMovedToAndDoesNotComeBack) {
  Doorbell& doorbell = AddDoorbell();
  for (const Loop::Clock::duration left : {20ms, -20ms}) {
    DozeFor(1h);
    doorbell.Press();
    loop_->Post([&] { loop_->MoveEndOfDoze(Loop::Clock::now() + left); });
    EXPECT_TRUE(doorbell.HeardWithin(60s));
    std::this_thread::sleep_for(10ms);
    doorbell.Press();
    EXPECT_TRUE(doorbell.HeardWithin(60s));
  }
}

TEST_F(LoopTest, ADozeCanBeLengthened) {
  Doorbell& doorbell = AddDoorbell();
  bool dozing = false;
  // On a busy machine the short doze may be over before it is lengthened.
  for (int attempt = 0; !dozing; ++attempt) {
    ASSERT_LT(attempt, 1000);
    DozeFor(1h);
    loop_->Post([&] {
      loop_->MoveEndOfDoze(Loop::Clock::now() + 20ms);
      loop_->PostAt(Loop::Clock::now() + 1ms, [&] {
        dozing = loop_->DozingSince().has_value();
        if (dozing) loop_->MoveEndOfDoze(Loop::Clock::now() + 1h);
        finished_.release();
      });
    });
    ASSERT_TRUE(Finished());
  }
  doorbell.Press();
  EXPECT_FALSE(doorbell.HeardWithin(100ms));
}

TEST_F(LoopTest, AHelperCanEndADoze) {
  Doorbell& doorbell = AddDoorbell();
  DozeFor(1h);
  doorbell.Press();
  RunAsHelper([&] { loop_->MoveEndOfDoze(Loop::Clock::now()); });
  EXPECT_TRUE(doorbell.HeardWithin(60s));
}

TEST_F(LoopTest, WhatIsReadAfterADozeKnowsHowLongItLasted) {
  Doorbell& doorbell = AddDoorbell();
  DozeFor(1h);
  doorbell.Press();
  std::this_thread::sleep_for(20ms);
  loop_->Post([&] { loop_->MoveEndOfDoze(Loop::Clock::now()); });
  ASSERT_TRUE(doorbell.HeardWithin(60s));
  EXPECT_GE(doorbell.last_doze(), 20ms);
  for (int attempt = 0; doorbell.last_doze() != 0ms; ++attempt) {
    ASSERT_LT(attempt, 60'000);
    std::this_thread::sleep_for(1ms);
    doorbell.Press();
    ASSERT_TRUE(doorbell.HeardWithin(60s));
  }
}

TEST_F(LoopTest, ADozingLoopPutsOffAFewTasksForAWhile) {
  DozeFor(1h);
  int ran = 0;
  // Puts off `count` tasks, and says how many run before a task that is posted after them.
  const auto run_at_once = [&](int count) {
    int at_once = 0;
    loop_->Post([&] {
      ran = 0;
      for (int i = 0; i < count; ++i) loop_->PutOff([&] { ++ran, finished_.release(); });
      loop_->Post([&] { at_once = ran, finished_.release(); });
    });
    for (int i = 0; i <= count; ++i) EXPECT_TRUE(Finished());
    return at_once;
  };
  EXPECT_EQ(run_at_once(3), 0);
  EXPECT_EQ(run_at_once(70), 64);
}

TEST_F(LoopTest, AStandInHearsSocketsUntilRecalledAndThenTheLoopDoes) {
  Doorbell& doorbell = AddDoorbell();
  std::atomic<bool> enough = false;
  std::thread stand_in([&] {
    while (!enough) loop_->StandIn();
    EXPECT_EQ(Loop::Current(), nullptr);
  });
  for (int attempt = 0; attempt < 60'000 && doorbell.heard_by() != stand_in.get_id(); ++attempt) {
    std::this_thread::sleep_for(1ms);
    doorbell.Press();
    EXPECT_TRUE(doorbell.HeardWithin(60s));
  }
  EXPECT_EQ(doorbell.heard_by(), stand_in.get_id());
  loop_->PostAt(Loop::Clock::now() + 5ms, [&] { finished_.release(); });
  EXPECT_TRUE(Finished());

  enough = true;
  loop_->RecallStandIn();
  stand_in.join();
  doorbell.Press();
  EXPECT_TRUE(doorbell.HeardWithin(60s));
}

TEST_F(LoopTest, NoByteOrRecallIsLostAsAStandInComesAndGoes) {
  Doorbell& doorbell = AddDoorbell();
  doorbell.RecallOnHearing();
  std::mt19937 random(1);
  for (int i = 0; i < 2000; ++i) {
    std::thread stand_in([&] { loop_->StandIn(); });
    std::this_thread::sleep_for(std::chrono::microseconds(random() % 100));
    if (random() % 2 == 0) loop_->Post([] {});
    doorbell.Press();
    EXPECT_TRUE(doorbell.HeardWithin(60s));
    stand_in.join();
  }
}

TEST_F(LoopTest, AStandInDoesNotWaitForALoopThatIsBusy) {
  Doorbell& doorbell = AddDoorbell();
  std::binary_semaphore may_end{0};
  loop_->Post([&] {
    finished_.release();
    EXPECT_TRUE(may_end.try_acquire_for(60s));
  });
  ASSERT_TRUE(Finished());
  doorbell.Press();
  loop_->StandIn();
  may_end.release();
  EXPECT_TRUE(doorbell.HeardWithin(60s));
}

TEST_F(LoopTest, UnderARaceEveryTaskRunsAloneAndOnceUnlessCancelled) {
  constexpr int kThreads = 4;
  constexpr int kEach = 3000;
  int ran = 0;  // Not atomic: only the loop touches it.
  std::atomic<int> cancelled = 0;
  std::vector<std::thread> threads;
  threads.reserve(kThreads);
  for (int seed = 0; seed < kThreads; ++seed) {
    threads.emplace_back([&, seed] {
      std::mt19937 random(seed);
      for (int i = 0; i < kEach; ++i) {
        const auto soon = Loop::Clock::now() + std::chrono::microseconds(random() % 100);
        const auto task = [&, soon] {
          ++ran;
          loop_->DozingSince() ? loop_->MoveEndOfDoze(soon) : loop_->DozeUntil(soon + 100us);
        };
        const unsigned kind = random() % 4;
        if (kind == 0) loop_->Post(task);
        if (kind == 1) loop_->PostAndHelp(task);
        const Loop::Timer timer = kind >= 2 ? loop_->PostAt(soon, task) : Loop::Timer();
        if (random() % 4 == 0) std::this_thread::sleep_until(soon);
        if (kind == 3) cancelled += loop_->Cancel(timer);
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  loop_->PostAt(Loop::Clock::now() + 1ms, [&] { finished_.release(); });
  ASSERT_TRUE(Finished());
  EXPECT_GT(cancelled, 0);
  EXPECT_EQ(ran + cancelled, kThreads * kEach);
}

bool Connects(std::string_view host, int port) {
  const SocketAddress address = *SocketAddress::Resolve(absl::StrCat(host, ":", port));
  const Descriptor client(socket(address.storage.ss_family, SOCK_STREAM, 0));
  return connect(client.get(), address.get(), address.size) == 0;
}

TEST(SocketsTest, EitherWildcardTakesBothFamilies) {
  const bool has_ipv6 = ListenOn(*SocketAddress::Resolve("[::1]:0")).ok();
  for (const char* wildcard : {":0", "0.0.0.0:0", "[::]:0"}) {
    const absl::StatusOr<Descriptor> listener = ListenOn(*SocketAddress::Resolve(wildcard));
    ASSERT_TRUE(listener.ok()) << wildcard;
    const int port = SocketAddress::Of(*listener).Port();
    EXPECT_TRUE(Connects("127.0.0.1", port)) << wildcard;
    EXPECT_TRUE(!has_ipv6 || Connects("[::1]", port)) << wildcard;
  }
  if (!has_ipv6) GTEST_SKIP() << "only IPv4 was checked: this machine has no IPv6";
}

TEST(SocketsTest, APortInUseIsRefusedWithItsCause) {
  const Descriptor first = *ListenOn(*SocketAddress::Resolve("127.0.0.1:0"));
  EXPECT_EQ(SocketAddress::Of(first).Host(), "127.0.0.1");
  EXPECT_EQ(ListenOn(SocketAddress::Of(first)).status().message(), "Address already in use");
}

}  // namespace
}  // namespace saltmill
