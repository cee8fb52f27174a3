// saltmill-load's stages and calls, with the times and priorities that the command shares.

#include "absl/strings/match.h"
#include "loadtest/generator/plan.h"
#include "tests/fuzz/fuzz.h"

namespace saltmill::fuzz {
namespace {

void TryStage(std::string_view input) {
  const absl::StatusOr<load::Stage> stage = load::ParseStage(input);
  if (!stage.ok()) return;
  const auto stages = load::Resolve({*stage}, /*capacity=*/20);
  if (!stages.ok()) return;
  load::Arrivals arrivals(*stages, {load::CallSpec{}}, /*seed=*/1);
  double last = 0;
  for (int i = 0; i < 20; ++i) {
    const std::optional<load::Arrival> arrival = arrivals.Next();
    if (!arrival) return;
    Expect(arrival->time >= last && arrival->time <= stage->seconds,
           "calls are due in order, within their stage");
    last = arrival->time;
  }
}

void TryCall(std::string_view input) {
  if (absl::StrContains(input, "-file=")) return;  // It would open whatever path follows.
  const absl::StatusOr<load::CallSpec> call = load::ParseCall(input);
  if (!call.ok()) return;
  Expect(call->weight > 0 && !call->name.empty(), "a call has a weight and a name");
  Expect(call->scheme.empty() != (call->kind == load::Kind::kDerive), "only derive has a scheme");
}

}  // namespace

void Try(std::string_view input) {
  TryStage(input);
  TryCall(input);
}

}  // namespace saltmill::fuzz
