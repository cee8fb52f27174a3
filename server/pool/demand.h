#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <string_view>

namespace saltmill {

using Clock = std::chrono::steady_clock;
using Time = Clock::time_point;
using Duration = Clock::duration;

// In the order served.
enum class Priority { kHigh, kNormal, kLow, kBackground };
inline constexpr std::array<std::string_view, 4> kPriorityNames = {"high", "normal", "low",
                                                                   "background"};

// All that the scheduler knows of a job.
struct Demand {
  uint64_t bytes = 0;   // At most the budget.
  Duration fastest{};   // The least it could take, on an idle node.
  Duration expected{};  // What it usually takes on one worker.
  Time deadline = Time::max();
  Duration unread{};  // The caller may give up this much before `deadline`.
  Priority priority = Priority::kNormal;
  bool dear = false;  // Far dearer than a login, so limited to a share of the workers.
};

// Why a job did not run.
enum class Refusal {
  kQueueFull,    // Too many jobs, or too much work, are ahead of it.
  kWouldBeLate,  // It would miss its deadline after its wait here.
  kNeverInTime,  // It would miss its deadline even on an idle node.
  kDraining,
  kCancelled,
};

// Both are zero while a worker is idle.
struct Backlog {
  // How long the logins that wait will keep every worker busy.
  Duration work{};
  // Of the running jobs.
  Time oldest_start;
};

}  // namespace saltmill
