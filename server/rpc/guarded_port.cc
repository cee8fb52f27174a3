#include "server/rpc/guarded_port.h"

#include <malloc.h>

#include <algorithm>
#include <limits>
#include <optional>
#include <utility>

#include "absl/strings/str_cat.h"
#include "server/io/engine.h"
#include "server/rpc/heap.h"

namespace saltmill {
namespace {

constexpr size_t kKiB = 1 << 10;
constexpr size_t kMiB = 1 << 20;

struct Allowance {
  size_t bytes;
  size_t a_connection;
  size_t a_tls_connection;

  size_t For(size_t connections, Port::Kind kind) const {
    return bytes + connections * (kind == Port::Kind::kTls ? a_tls_connection : a_connection);
  }
};

// Admitted calls take up to 25 MiB, and a connection 11 KiB, or 145 KiB with TLS.
constexpr Allowance kHeap = {30 * kMiB, 12 * kKiB, 152 * kKiB};
// Holes too small to give back count as in use, beyond this much.
constexpr size_t kHoleBytes = 4 * kMiB;
// gRPC's own count of the same things is lower.
constexpr Allowance kQuota = {26 * kMiB, 10 * kKiB, 48 * kKiB};
constexpr size_t kLeastQuota = kMiB;
constexpr size_t kNoQuota = std::numeric_limits<size_t>::max() / 4;

// With compressed headers, a byte can open a kilobyte's worth of calls.
constexpr size_t kBytesBetweenChecks = kKiB;
constexpr auto kTimeBetweenChecks = std::chrono::milliseconds(10);
constexpr auto kTimeBetweenChecksWhileReading = std::chrono::milliseconds(100);

}  // namespace

GuardedPort::GuardedPort(bool tls) : Port(tls ? Kind::kTls : Kind::kPlaintext) {
  quota_.Resize(kNoQuota);
}

void GuardedPort::OnReceived(size_t bytes) {
  // A TLS record reaches gRPC whole, with its last byte.
  unchecked_bytes_ += kind() == Kind::kTls ? kBytesBetweenChecks : bytes;
}

bool GuardedPort::MayRead() {
  if (state_ != State::kOpen) return state_ == State::kQuotaOnly;
  if (unchecked_bytes_ < kBytesBetweenChecks) return true;
  unchecked_bytes_ = 0;
  if (!ProcessHasGrown() || HeapBytes() <= MostHeapBytes()) return true;
  State open = State::kOpen;
  if (state_.compare_exchange_strong(open, State::kReclaiming)) {
    Reclaim(kQuota.For(connections_, kind()), HeapBytes());
  }
  return false;
}

// Measuring the heap is slow, and can wait while the heap only reuses pages that it has.
bool GuardedPort::ProcessHasGrown() {
  const std::optional<size_t> resident = resident_memory_.Bytes();
  if (!resident) return true;
  const size_t least = least_resident_bytes_;
  const bool grown = *resident >= least + kMiB / 2;
  if (grown || *resident < least) least_resident_bytes_ = *resident;
  return grown;
}

size_t GuardedPort::HeapBytes() const {
  const HeapSize heap = HeapSize::Measure();
  if (heap.resident <= MostHeapBytes() + kHoleBytes) return heap.in_use;
  malloc_trim(0);
  return std::max(heap.in_use + kHoleBytes, HeapSize::Measure().resident) - kHoleBytes;
}

size_t GuardedPort::MostHeapBytes() const { return kHeap.For(connections_, kind()); }

// gRPC drops calls until its own count is within the quota. That count is too low for some kinds
// of call, so the quota falls whenever the heap has stopped falling.
void GuardedPort::Reclaim(size_t quota, size_t heap_before) {
  Warn("requests being received filled their memory, so some calls and connections were dropped");
  if (quota < kLeastQuota) {
    // The memory is not gRPC's to free, and to wait for it would stop the service for good.
    quota = kQuota.For(connections_, kind());
    state_ = State::kQuotaOnly;
  }
  quota_.Resize(quota);
  const auto wait =
      state_ == State::kReclaiming ? kTimeBetweenChecks : kTimeBetweenChecksWhileReading;
  NearestLoop().PostAt(Loop::Clock::now() + wait,
                       [this, quota, heap_before, alive = shared_from_this()] {
                         const size_t heap = HeapBytes();
                         if (heap <= MostHeapBytes()) return Open();
                         const bool stuck = state_ == State::kReclaiming && heap >= heap_before;
                         Reclaim(stuck ? quota - quota / 8 : quota, heap);
                       });
}

void GuardedPort::Open() {
  quota_.Resize(kNoQuota);
  // The next flood could fill the pages that this one left before ProcessHasGrown saw it.
  malloc_trim(0);
  least_resident_bytes_ = 0;
  state_ = State::kOpen;
}

void GuardedPort::OnCannotAccept(const absl::Status& why) {
  Warn(absl::StrCat("cannot accept connections: ", why.message()));
}

void GuardedPort::Warn(std::string warning) {
  const std::lock_guard lock(warnings_mutex_);
  warnings_.insert(std::move(warning));
}

std::set<std::string> GuardedPort::TakeWarnings() {
  const std::lock_guard lock(warnings_mutex_);
  return std::exchange(warnings_, {});
}

}  // namespace saltmill
