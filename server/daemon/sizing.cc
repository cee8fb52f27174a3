#include "server/daemon/sizing.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_format.h"

namespace saltmill {
namespace {

constexpr uint64_t kMiB = 1 << 20;
constexpr uint64_t kDefaultMaxJobBytes = 2048 * kMiB;
// With less than this beyond its budget, the server does not start.
constexpr uint64_t kLeastOverheadBytes = 64 * kMiB;

}  // namespace

uint64_t OverheadBytes(int max_connections, bool tls) {
  const uint64_t connections = max_connections;
  // TLS hands gRPC a whole record at once, so the heap can overshoot further.
  if (tls) return 68 * kMiB + connections * 152 * 1024;
  return std::max(kLeastOverheadBytes, 56 * kMiB + connections * 16 * 1024);
}

absl::StatusOr<Sizing> Sizing::From(const Settings& settings, const MachineLimits& machine) {
  const std::optional<Cpu> cpu = Cpu::Detect().LimitTo(absl::AsciiStrToLower(settings.isa));
  if (!cpu) {
    return absl::InvalidArgumentError(
        absl::StrFormat("--isa \"%s\": expected auto, portable or an instruction set that this CPU "
                        "has; its best is %s",
                        absl::CEscape(settings.isa), Cpu::Detect().isa()));
  }
  const uint64_t overhead = OverheadBytes(settings.max_connections, !settings.tls_cert.empty());
  const uint64_t budget =
      settings.memory_budget.value_or(machine.DefaultBudget(overhead) / kMiB * kMiB);
  if (budget == 0 || budget + kLeastOverheadBytes > machine.memory_bytes) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "the memory budget of %s and %s for the server itself do not fit the %d MiB that this "
        "machine or cgroup allows",
        FormatBytes(budget), FormatBytes(budget == 0 ? overhead : kLeastOverheadBytes),
        machine.memory_bytes / kMiB));
  }
  const uint64_t max_job = settings.max_job_memory.value_or(std::min(budget, kDefaultMaxJobBytes));
  if (max_job > budget) {
    return absl::InvalidArgumentError(
        absl::StrFormat("--max-job-memory of %s is over the memory budget of %s",
                        FormatBytes(max_job), FormatBytes(budget)));
  }
  return Sizing{
      .cpu = *cpu,
      .cpus = machine.cpus,
      .workers = settings.workers.value_or(machine.cpus),
      .budget_bytes = budget,
      .ceilings = {max_job, settings.max_job_seconds},
      .shortfall_bytes = std::max(budget + overhead, machine.memory_bytes) - machine.memory_bytes};
}

absl::Status Sizing::CheckFits(std::string_view what, const Scheme& scheme) const {
  const std::string named = absl::StrFormat("%s (%s)", what, scheme.ToString());
  const Cost cost = scheme.Price(kTagBytes);
  if (MemoryOf(cost) > budget_bytes) {
    return absl::InvalidArgumentError(
        absl::StrFormat("%s needs %s of memory, and the memory budget is %s", named,
                        FormatBytes(MemoryOf(cost)), FormatBytes(budget_bytes)));
  }
  return ceilings.Check(named, cost);
}

}  // namespace saltmill
