#include "server/rpc/guarded_port.h"

#include <gmock/gmock.h>
#include <malloc.h>

#include <thread>

#include "server/io/engine.h"

namespace saltmill {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

class GuardedPortTest : public testing::Test {
 protected:
  static void SetUpTestSuite() { ASSERT_TRUE(RunGrpcOnLoops(1).ok()); }

  void SetUp() override {
#ifdef __SANITIZE_ADDRESS__
    GTEST_SKIP() << "ASan replaces the heap that the guard measures";
#endif
    malloc_trim(0);  // Of the pages that earlier tests left.
  }

  void FillHeap() { ballast_.assign(10'000, std::string(4096, 'x')); }

  std::vector<std::string> ballast_;
};

TEST_F(GuardedPortTest, MemoryThatGrpcCannotFreeStopsReadingOnlyForAWhile) {
  const auto port = std::make_shared<GuardedPort>(/*tls=*/false);
  FillHeap();
  port->OnReceived(2048);
  EXPECT_FALSE(port->MayRead());
  EXPECT_THAT(port->TakeWarnings(), ElementsAre(HasSubstr("filled their memory")));
  while (!port->MayRead()) std::this_thread::sleep_for(1ms);
}

TEST_F(GuardedPortTest, ItSeesEachFloodThoughThatFitsThePagesOfTheLast) {
  const auto port = std::make_shared<GuardedPort>(/*tls=*/false);
  std::vector<std::string> pins;  // Keep the heap from shrinking by itself.
  for (int flood = 0; flood < 3; ++flood) {
    FillHeap();
    pins.emplace_back(4096, 'x');
    port->OnReceived(2048);
    EXPECT_FALSE(port->MayRead()) << "flood " << flood;
    ballast_.clear();
    while (port.use_count() > 1) std::this_thread::sleep_for(1ms);  // Until it stops checking.
    EXPECT_TRUE(port->MayRead());
  }
}

TEST_F(GuardedPortTest, WithTlsOneByteIsEnoughForACheck) {
  const auto port = std::make_shared<GuardedPort>(/*tls=*/true);
  port->OnReceived(1);
  EXPECT_TRUE(port->MayRead());
  FillHeap();
  port->OnReceived(1);
  EXPECT_FALSE(port->MayRead());
}

}  // namespace
}  // namespace saltmill
