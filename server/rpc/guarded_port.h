#pragma once

#include <grpcpp/resource_quota.h>

#include <atomic>
#include <cstddef>
#include <mutex>
#include <set>
#include <string>

#include "server/io/port.h"
#include "server/metrics/resident_memory.h"

namespace saltmill {

// The service's port. It bounds the memory of requests that gRPC is still receiving, which no
// handler has seen.
//
// gRPC's quota alone cannot: it also counts what each connection once used, so a few hundred bursty
// clients fill a quota of our size while the heap is nearly empty, and every call is then refused.
// So the quota is lifted, and imposed only while the heap really is too large. gRPC takes time to
// free memory, so nothing is read meanwhile.
class GuardedPort final : public Port {
 public:
  explicit GuardedPort(bool tls);

  grpc::ResourceQuota& quota() { return quota_; }
  // What has gone wrong since the last call, for the log.
  std::set<std::string> TakeWarnings();

  void OnCannotAccept(const absl::Status& why) override;
  void OnOpened() override { ++connections_; }
  void OnClosed() override { --connections_; }
  bool MayRead() override;
  void OnReceived(size_t bytes) override;

 private:
  enum class State { kOpen, kReclaiming, kQuotaOnly };

  bool ProcessHasGrown();
  size_t HeapBytes() const;
  size_t MostHeapBytes() const;
  void Reclaim(size_t quota, size_t heap_before);
  void Open();
  void Warn(std::string warning);

  const ResidentMemory resident_memory_;
  grpc::ResourceQuota quota_;
  std::atomic<size_t> connections_ = 0;
  std::atomic<size_t> unchecked_bytes_ = 0;
  std::atomic<size_t> least_resident_bytes_ = 0;  // Since the heap was last measured.
  std::atomic<State> state_ = State::kOpen;

  std::mutex warnings_mutex_;
  std::set<std::string> warnings_;
};

}  // namespace saltmill
