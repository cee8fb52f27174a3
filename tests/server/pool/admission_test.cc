#include "server/pool/admission.h"

#include <gtest/gtest.h>

#include <map>
#include <vector>

namespace saltmill {
namespace {

using namespace std::chrono_literals;
using Ids = std::vector<JobId>;

constexpr uint64_t kMiB = 1 << 20;
constexpr Demand kLogin = {.bytes = 64 * kMiB, .fastest = 40ms, .expected = 50ms};
constexpr Demand kDear = {.bytes = 64 * kMiB, .fastest = 2s, .expected = 2s, .dear = true};

Demand At(Priority priority, Demand demand = kLogin) {
  demand.priority = priority;
  return demand;
}

Demand Sized(uint64_t bytes, Demand demand = kLogin) {
  demand.bytes = bytes;
  return demand;
}

// An Admission with a clock and a record of what it decided. IDs count from 1.
struct Node {
  explicit Node(int workers, uint64_t budget = 1024 * kMiB, QueueLimits limits = {})
      : admission(workers, Layout(budget, kLogin.bytes, workers), limits) {}

  JobId Offer(Demand demand = kLogin, Duration timeout = Duration::max()) {
    if (timeout != Duration::max()) demand.deadline = now + timeout;
    Note(admission.Offer(++last_id, demand, now));
    return last_id;
  }
  void Finish(JobId id) { Note(admission.Finish(id, now)); }
  void Wait(Duration time) { Note(admission.Advance(now += time)); }
  void Note(const Admission::Decisions& decisions) {
    for (const auto& job : decisions.started) started.push_back(job.id);
    for (const auto& job : decisions.refused) refused[job.id] = job.why;
  }

  Admission admission;
  Time now = Time() + 1h;
  JobId last_id = 0;
  Ids started;
  std::map<JobId, Refusal> refused;
};

using Refusals = std::map<JobId, Refusal>;

TEST(LayoutTest, UsualJobsTakeTheSlotsAndOthersGoHigh) {
  const Layout layout(1024 * kMiB, 64 * kMiB, 2);
  EXPECT_EQ(layout.resident_bytes(), 128 * kMiB);
  EXPECT_EQ(layout.Place(8192, {})->offset, 0);
  EXPECT_EQ(layout.Place(64 * kMiB, {{0, 8192}})->offset, 64 * kMiB);
  EXPECT_EQ(layout.Place(256 * kMiB, {})->offset, 768 * kMiB);
  EXPECT_FALSE(layout.Place(1024 * kMiB, {{0, 8192}}));
}

TEST(LayoutTest, AJobMayTakeAWholeBudgetThatIsNoMultipleOfAPage) {
  const Layout layout(19 * kMiB, 19 * kMiB, 4);
  EXPECT_EQ(layout.resident_bytes(), 20 * kMiB);
  EXPECT_TRUE(layout.Place(19 * kMiB, {}));
  EXPECT_FALSE(layout.Place(19 * kMiB + 1, {}));
}

TEST(AdmissionTest, TheBacklogIsTheLoginsThatWaitForBusyWorkers) {
  Node node(2);
  for (int i = 0; i < 2; ++i) node.Offer();
  node.Offer(kDear);
  node.Offer(At(Priority::kBackground));
  EXPECT_EQ(node.admission.backlog().work, 0ms);
  for (const Priority priority : {Priority::kHigh, Priority::kNormal, Priority::kLow}) {
    node.Offer(At(priority));
  }
  EXPECT_EQ(node.admission.backlog().work, 75ms);

  Node short_of_memory(2, 64 * kMiB);
  for (int i = 0; i < 5; ++i) short_of_memory.Offer();
  EXPECT_EQ(short_of_memory.admission.backlog().work, 0ms);
}

TEST(AdmissionTest, TheBacklogSaysWhenTheOldestRunningJobBegan) {
  Node node(2);
  const Time start = node.now;
  for (int i = 0; i < 4; ++i) {
    node.Offer();
    node.Wait(1ms);
  }
  EXPECT_EQ(node.admission.backlog().oldest_start, start);
  node.Finish(1);
  EXPECT_EQ(node.admission.backlog().oldest_start, start + 1ms);
  node.Finish(2);
  EXPECT_EQ(node.admission.backlog().oldest_start, start + 4ms);
}

TEST(AdmissionTest, AJobNeedsAWorkerAndItsBytesTogether) {
  Node node(4, 128 * kMiB);
  for (int i = 0; i < 3; ++i) node.Offer();
  EXPECT_EQ(node.started, (Ids{1, 2}));
  EXPECT_EQ(node.admission.leased_bytes(), 128 * kMiB);
  node.Finish(2);
  EXPECT_EQ(node.started, (Ids{1, 2, 3}));
}

TEST(AdmissionTest, TellsAHopelessDeadlineFromABusyNode) {
  Node node(1);
  node.Offer(kLogin, 39ms);
  node.Offer(kLogin, 41ms);
  node.Offer(kLogin, 100ms);
  node.Offer(kLogin, 200ms);
  EXPECT_EQ(node.started, (Ids{2}));
  EXPECT_EQ(node.refused, (Refusals{{1, Refusal::kNeverInTime}, {3, Refusal::kWouldBeLate}}));
}

TEST(AdmissionTest, RefusesAQueuedJobBeforeItsDeadlineWhenTheOneAheadOverruns) {
  Node node(1);
  node.Offer();
  node.Offer(kLogin, 1s);
  const Duration left = node.admission.NextExpiry() - node.now;
  EXPECT_LT(left, 1s - kLogin.expected);
  node.Wait(left + 1ns);
  EXPECT_EQ(node.refused, (Refusals{{2, Refusal::kWouldBeLate}}));
}

TEST(AdmissionTest, AllowsForTheTimeThatACallMayHaveWaitedUnread) {
  Demand read_late = kLogin;
  read_late.unread = 30ms;
  Node node(1);
  node.Offer(read_late, 50ms);
  node.Offer(read_late, 150ms);
  node.Offer(kLogin, 150ms);
  EXPECT_EQ(node.started, (Ids{1}));
  EXPECT_EQ(node.refused, (Refusals{{2, Refusal::kWouldBeLate}}));
}

TEST(AdmissionTest, BoundsTheQueueByWork) {
  Node node(1, 1024 * kMiB, {.max_wait = 120ms});
  for (int i = 0; i < 4; ++i) node.Offer();
  EXPECT_EQ(node.refused, (Refusals{{4, Refusal::kQueueFull}}));
}

TEST(AdmissionTest, ServesByPriorityAndShedsTheLowestFirst) {
  Node node(1, 1024 * kMiB, {.max_jobs = 3});
  node.Offer();
  for (const Priority priority :
       {Priority::kBackground, Priority::kLow, Priority::kNormal, Priority::kHigh}) {
    node.Offer(At(priority));
  }
  EXPECT_EQ(node.refused, (Refusals{{2, Refusal::kQueueFull}}));
  for (int i = 0; i < 3; ++i) node.Finish(node.started.back());
  EXPECT_EQ(node.started, (Ids{1, 5, 4, 3}));
}

TEST(AdmissionTest, BackgroundJobsDoNotMakeTheNodeBusy) {
  Node node(1);
  node.Offer();
  node.Offer(At(Priority::kBackground));
  EXPECT_FALSE(node.admission.logins_are_waiting());
  EXPECT_EQ(node.admission.queue_depth(), 0);
  node.Offer(At(Priority::kLow));
  EXPECT_TRUE(node.admission.logins_are_waiting());
}

TEST(AdmissionTest, ServesTheNewestFirstOnceAStandingQueueSheds) {
  Node node(1, 1024 * kMiB, {.max_jobs = 3});
  for (int i = 0; i < 4; ++i) node.Offer();
  node.Wait(300ms);
  node.Offer();
  EXPECT_EQ(node.refused, (Refusals{{5, Refusal::kQueueFull}}));
  node.Offer();
  EXPECT_EQ(node.refused.at(2), Refusal::kQueueFull);
  node.Finish(1);
  EXPECT_EQ(node.started, (Ids{1, 6}));
}

TEST(AdmissionTest, ServesALongQueueFromBothEnds) {
  Node node(1);
  for (int i = 0; i < 6; ++i) node.Offer();
  node.Wait(1100ms);
  for (int i = 0; i < 5; ++i) node.Finish(node.started.back());
  EXPECT_EQ(node.started, (Ids{1, 6, 2, 5, 3, 4}));
}

TEST(AdmissionTest, SmallJobsPassALargeOneOnlyForAWhile) {
  Node node(4, 256 * kMiB);
  node.Offer();
  node.Offer(Sized(250 * kMiB));
  node.Offer();
  EXPECT_EQ(node.started, (Ids{1, 3}));
  node.Wait(QueueLimits().max_passing);
  node.Offer();
  node.Finish(1);
  EXPECT_EQ(node.started, (Ids{1, 3}));
  node.Offer(At(Priority::kHigh));
  node.Finish(3);
  node.Finish(5);
  EXPECT_EQ(node.started, (Ids{1, 3, 5, 2}));
}

TEST(AdmissionTest, LowerPrioritiesNeverPassAJobThatWaitsForMemory) {
  Node node(4, 256 * kMiB);
  node.Offer();
  node.Offer(Sized(250 * kMiB));
  node.Offer(At(Priority::kLow));
  EXPECT_EQ(node.started, (Ids{1}));
  node.Note(node.admission.Cancel(2, node.now));
  EXPECT_EQ(node.started, (Ids{1, 3}));
  EXPECT_EQ(node.refused, (Refusals{{2, Refusal::kCancelled}}));
}

TEST(AdmissionTest, ALargeJobStuckBehindADearOneDoesNotHoldUpLogins) {
  Node node(4, 256 * kMiB);
  node.Offer(kDear);
  node.Offer(Sized(250 * kMiB));
  node.Wait(500ms);
  node.Offer(kDear);
  node.Offer();
  EXPECT_EQ(node.started, (Ids{1, 4}));
}

TEST(AdmissionTest, DearJobsHoldAtMostHalfOfTheWorkersAndNoLoginsPlace) {
  Node node(4);
  for (int i = 0; i < 50; ++i) node.Offer(kDear);
  EXPECT_EQ(node.started, (Ids{1, 2}));
  const size_t dear_refusals = node.refused.size();
  for (int i = 0; i < 10; ++i) node.Offer(kLogin, 1s);
  EXPECT_EQ(node.started, (Ids{1, 2, 51, 52}));
  EXPECT_EQ(node.refused.size(), dear_refusals);
}

TEST(AdmissionTest, OneWorkerGivesLoginsATurnAfterADearJob) {
  Node node(1);
  node.Offer(kDear);
  node.Offer(kDear);
  node.Offer();
  node.Wait(2s);
  node.Finish(1);
  EXPECT_EQ(node.started, (Ids{1, 3}));
}

TEST(AdmissionTest, ADrainKeepsOnlyWhatWillFinishInTime) {
  Node node(1);
  for (int i = 0; i < 4; ++i) node.Offer();
  node.Note(node.admission.Drain(node.now + 150ms, node.now));
  node.Offer();
  EXPECT_EQ(node.refused,
            (Refusals{{3, Refusal::kDraining}, {4, Refusal::kDraining}, {5, Refusal::kDraining}}));
  node.Finish(1);
  EXPECT_EQ(node.started, (Ids{1, 2}));
}

}  // namespace
}  // namespace saltmill
