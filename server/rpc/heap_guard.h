#pragma once

#include <grpcpp/resource_quota.h>

#include <atomic>
#include <cstddef>

#include "server/io/watcher.h"

namespace saltmill {

// Bounds the memory of requests that gRPC is still receiving, which no handler has seen.
//
// gRPC's quota alone cannot: it also counts what each connection once used, so a few hundred bursty
// clients fill a quota of our size while the heap is nearly empty, and every call is then refused.
// So the quota is lifted, and imposed only while the heap really is too large.
class HeapGuard final : public PortWatcher {
 public:
  explicit HeapGuard(bool tls);

  grpc::ResourceQuota& quota() { return quota_; }
  // Whether the quota was imposed since the last call.
  bool TakeOverflow() { return overflowed_.exchange(false); }

  void OnOpened() override { ++connections_; }
  void OnClosed() override { --connections_; }
  void OnReceived(size_t bytes) override;

 private:
  bool HeapIsTooLarge() const;
  void LiftWhenSmaller();

  const bool tls_;
  grpc::ResourceQuota quota_;
  std::atomic<size_t> connections_ = 0;
  std::atomic<size_t> unchecked_bytes_ = 0;
  std::atomic<bool> imposed_ = false;
  std::atomic<bool> overflowed_ = false;
};

}  // namespace saltmill
