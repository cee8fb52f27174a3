#include "server/rpc/address.h"

#include "absl/strings/str_cat.h"
#include "server/io/sockets.h"

namespace saltmill {

absl::StatusOr<Address> Address::ResolveAndTry(std::string_view text) {
  const absl::StatusOr<SocketAddress> resolved = SocketAddress::Resolve(text);
  if (!resolved.ok()) return resolved.status();
  if (const absl::StatusOr<Descriptor> trial = ListenOn(*resolved); !trial.ok()) {
    return trial.status();
  }
  const std::string host = resolved->Host();
  return Address{host, resolved->Port(), host.starts_with("127.") || host == "[::1]"};
}

std::string Address::ToString() const { return absl::StrCat(host, ":", port); }

}  // namespace saltmill
