#include "server/rpc/doze.h"

#include <gtest/gtest.h>

namespace saltmill {
namespace {

using namespace std::chrono_literals;

constexpr Time kRead = Time() + 1h;

TEST(DozeTest, ThereIsNoneWithoutABacklog) { EXPECT_EQ(DozeEnd(kRead, {}), kRead); }

TEST(DozeTest, ItLastsASixteenthOfAShortBacklog) {
  EXPECT_EQ(DozeEnd(kRead, {.work = 80ms, .oldest_start = kRead}), kRead + 5ms);
}

TEST(DozeTest, NoJobRunsForOver13MillisecondsUnheard) {
  EXPECT_EQ(DozeEnd(kRead, {.work = 10s, .oldest_start = kRead - 1s}), kRead + 13ms);
  EXPECT_EQ(DozeEnd(kRead, {.work = 10s, .oldest_start = kRead + 7ms}), kRead + 20ms);
}

TEST(DozeTest, AStreamOfShortJobsCannotProlongIt) {
  EXPECT_EQ(DozeEnd(kRead, {.work = 10s, .oldest_start = kRead + 29ms}), kRead + 30ms);
}

}  // namespace
}  // namespace saltmill
