#pragma once

#include <sys/socket.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "server/io/descriptor.h"

namespace saltmill {

struct HostAndPort {
  std::string host;
  uint16_t port = 0;

  // Reads HOST:PORT, where an empty HOST means every interface.
  static absl::StatusOr<HostAndPort> Parse(std::string_view text);
};

struct SocketAddress {
  sockaddr_storage storage{};
  socklen_t size = sizeof storage;

  // Of HOST:PORT. A name with both kinds of address gives the IPv4 one.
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
