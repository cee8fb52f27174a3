#pragma once

#include <cstddef>
#include <memory>

#include "absl/status/status.h"

namespace saltmill {

// Tells the engine what a listening port is for, and hears of its connections on their loops.
class Port : public std::enable_shared_from_this<Port> {
 public:
  enum class Kind { kPlaintext, kTls, kHealth };

  // The channel argument that points to one. Every server must have it.
  static constexpr char kArgument[] = "saltmill.port";

  explicit Port(Kind kind) : kind_(kind) {}
  virtual ~Port() = default;

  Kind kind() const { return kind_; }

  virtual void OnCannotAccept(const absl::Status& /*why*/) {}
  virtual void OnOpened() {}
  virtual void OnClosed() {}
  // Asked before each read. A connection that is told no asks again a little later.
  virtual bool MayRead() { return true; }
  virtual void OnReceived(size_t /*bytes*/) {}

 private:
  const Kind kind_;
};

}  // namespace saltmill
