#pragma once

#include <sys/socket.h>
#include <unistd.h>

#include <string>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"

namespace saltmill {

// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (is_open()) close(number_);
  }

  bool is_open() const { return number_ >= 0; }
  int get() const { return number_; }

 private:
  int number_;
};

struct SocketAddress {
  sockaddr_storage storage{};
  socklen_t size = sizeof storage;

  // Reads HOST:PORT, where an empty HOST means every interface. A name with both kinds of address
  // gives the IPv4 one.
  static absl::StatusOr<SocketAddress> Resolve(std::string_view text);
  static SocketAddress Of(const Descriptor& socket);

  sockaddr* get() { return reinterpret_cast<sockaddr*>(&storage); }
  const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&storage); }
  // Numeric, and in brackets if IPv6.
  std::string Host() const;
  int Port() const;
};

// A non-blocking TCP socket that listens. Either family's wildcard takes both, where the machine
// has IPv6.
absl::StatusOr<Descriptor> ListenOn(const SocketAddress& address);

// The error that `errno` stands for.
absl::Status SystemError();

}  // namespace saltmill
