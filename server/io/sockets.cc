#include "server/io/sockets.h"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include <array>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <system_error>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"

namespace saltmill {
namespace {

// A keepalive ping waits behind unsent bytes, so only the system can drop a peer that takes none.
constexpr int kUnacknowledgedMilliseconds = 20'000;

void SetOption(const Descriptor& socket, int level, int name, int value) {
  setsockopt(socket.get(), level, name, &value, sizeof value);
}

absl::StatusOr<Descriptor> ListenExactlyOn(const SocketAddress& address) {
  const int family = address.storage.ss_family;
  Descriptor listener(socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (!listener.is_open()) return SystemError();
  SetOption(listener, SOL_SOCKET, SO_REUSEADDR, 1);
  if (family == AF_INET6) SetOption(listener, IPPROTO_IPV6, IPV6_V6ONLY, 0);
  // Accepted sockets inherit these two.
  SetOption(listener, IPPROTO_TCP, TCP_NODELAY, 1);
  SetOption(listener, IPPROTO_TCP, TCP_USER_TIMEOUT, kUnacknowledgedMilliseconds);
  if (bind(listener.get(), address.get(), address.size) != 0 ||
      listen(listener.get(), SOMAXCONN) != 0) {
    return SystemError();
  }
  return listener;
}

}  // namespace

absl::StatusOr<HostAndPort> HostAndPort::Parse(std::string_view text) {
  const size_t colon = text.rfind(':');
  uint32_t port = 0;
  if (colon == std::string_view::npos || !absl::SimpleAtoi(text.substr(colon + 1), &port) ||
      port > 65535) {
    return absl::InvalidArgumentError("expected HOST:PORT, with a port up to 65535");
  }
  const std::string host(absl::StripSuffix(absl::StripPrefix(text.substr(0, colon), "["), "]"));
  return HostAndPort{host.empty() ? "0.0.0.0" : host, static_cast<uint16_t>(port)};
}

absl::StatusOr<SocketAddress> SocketAddress::Resolve(std::string_view text) {
  const absl::StatusOr<HostAndPort> parts = HostAndPort::Parse(text);
  if (!parts.ok()) return parts.status();
  const auto& [host, port] = *parts;
  const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int error = getaddrinfo(host.c_str(), absl::StrCat(port).c_str(), &hints, &found)) {
    return absl::InvalidArgumentError(gai_strerror(error));
  }
  const absl::Cleanup freer = [found] { freeaddrinfo(found); };
  const addrinfo* chosen = found;
  while (chosen != nullptr && chosen->ai_family != AF_INET) chosen = chosen->ai_next;
  if (chosen == nullptr) chosen = found;
  SocketAddress address{.size = chosen->ai_addrlen};
  std::memcpy(&address.storage, chosen->ai_addr, address.size);
  return address;
}

SocketAddress SocketAddress::Of(const Descriptor& socket) {
  SocketAddress address;
  getsockname(socket.get(), address.get(), &address.size);
  return address;
}

std::string SocketAddress::Host() const {
  std::array<char, NI_MAXHOST> numeric{};
  getnameinfo(get(), size, numeric.data(), numeric.size(), nullptr, 0, NI_NUMERICHOST);
  return storage.ss_family == AF_INET ? numeric.data() : absl::StrCat("[", numeric.data(), "]");
}

int SocketAddress::Port() const {
  return ntohs(storage.ss_family == AF_INET
                   ? reinterpret_cast<const sockaddr_in&>(storage).sin_port
                   : reinterpret_cast<const sockaddr_in6&>(storage).sin6_port);
}

absl::StatusOr<Descriptor> ListenOn(const SocketAddress& address) {
  const std::string host = address.Host();
  if (host != "0.0.0.0" && host != "[::]") return ListenExactlyOn(address);
  const auto on = [&](std::string_view wildcard) -> absl::StatusOr<Descriptor> {
    const auto resolved = SocketAddress::Resolve(absl::StrCat(wildcard, ":", address.Port()));
    return resolved.ok() ? ListenExactlyOn(*resolved) : resolved.status();
  };
  absl::StatusOr<Descriptor> both = on("[::]");
  return both.ok() ? std::move(both) : on("0.0.0.0");
}

absl::Status SystemError() { return absl::UnavailableError(std::system_category().message(errno)); }

}  // namespace saltmill
