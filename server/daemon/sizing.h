#pragma once

#include <cstdint>

#include "absl/status/statusor.h"
#include "kernels/common/cpu.h"
#include "server/daemon/settings.h"
#include "server/passwords/profiles.h"
#include "server/pool/limits.h"

namespace saltmill {

// The most that the server takes beyond its budget: 64 MiB by default, or 144 MiB with TLS. The
// Helm chart has the same sum.
uint64_t OverheadBytes(int max_connections, bool tls);

// What the flags and the machine give a node to work with.
struct Sizing {
  Cpu cpu;
  int cpus = 0;
  int workers = 0;
  uint64_t budget_bytes = 0;
  Ceilings ceilings;
  // By how much the budget and the overhead pass the machine's memory.
  uint64_t shortfall_bytes = 0;

  // Fails, with the numbers, if the flags ask for what the machine lacks.
  static absl::StatusOr<Sizing> From(const Settings& settings, const MachineLimits& machine);

  // Fails, with the numbers, unless one hash of `scheme` fits. `what` starts the message.
  absl::Status CheckFits(std::string_view what, const Scheme& scheme) const;
};

}  // namespace saltmill
