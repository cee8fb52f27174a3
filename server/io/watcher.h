#pragma once

#include <cstddef>
#include <memory>

namespace saltmill {

// Hears of a port's connections, on their loops.
class PortWatcher : public std::enable_shared_from_this<PortWatcher> {
 public:
  // The channel argument that gives a server's listener a pointer to one.
  static constexpr char kArgument[] = "saltmill.port_watcher";

  virtual ~PortWatcher() = default;
  virtual void OnOpened() {}
  virtual void OnClosed() {}
  // Before gRPC gets the bytes.
  virtual void OnReceived(size_t /*bytes*/) {}
};

}  // namespace saltmill
