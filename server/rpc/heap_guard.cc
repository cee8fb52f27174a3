#include "server/rpc/heap_guard.h"

#include <malloc.h>

#include <limits>

#include "server/io/engine.h"

namespace saltmill {
namespace {

constexpr size_t kKiB = 1 << 10;
constexpr size_t kMiB = 1 << 20;

// A full queue of the largest calls takes 24 MiB, and a connection 11 KiB, or 145 KiB with TLS.
constexpr size_t kHeapBytes = 30 * kMiB;
constexpr size_t kHeapAConnection = 12 * kKiB;
constexpr size_t kHeapATlsConnection = 152 * kKiB;

// gRPC's own count of the same things is lower.
constexpr size_t kQuotaBytes = 26 * kMiB;
constexpr size_t kQuotaAConnection = 10 * kKiB;
constexpr size_t kQuotaATlsConnection = 48 * kKiB;
constexpr size_t kNoQuota = std::numeric_limits<size_t>::max() / 4;

// About fifty logins. Measuring the heap walks its free lists.
constexpr size_t kBytesBetweenChecks = 8 * kKiB;
constexpr auto kTimeBetweenChecks = std::chrono::milliseconds(100);

}  // namespace

HeapGuard::HeapGuard(bool tls) : tls_(tls) { quota_.Resize(kNoQuota); }

void HeapGuard::OnReceived(size_t bytes) {
  if (imposed_ || (unchecked_bytes_ += bytes) < kBytesBetweenChecks) return;
  unchecked_bytes_ = 0;
  if (!HeapIsTooLarge() || imposed_.exchange(true)) return;
  overflowed_ = true;
  quota_.Resize(kQuotaBytes + connections_ * (tls_ ? kQuotaATlsConnection : kQuotaAConnection));
  LiftWhenSmaller();
}

bool HeapGuard::HeapIsTooLarge() const {
  const struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd >
         kHeapBytes + connections_ * (tls_ ? kHeapATlsConnection : kHeapAConnection);
}

void HeapGuard::LiftWhenSmaller() {
  NearestLoop().PostAt(Loop::Clock::now() + kTimeBetweenChecks, [this, alive = shared_from_this()] {
    if (HeapIsTooLarge()) return LiftWhenSmaller();
    quota_.Resize(kNoQuota);
    imposed_ = false;
  });
}

}  // namespace saltmill
