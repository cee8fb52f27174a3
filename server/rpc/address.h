#pragma once

#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace saltmill {

// Somewhere to listen, resolved once so that what is checked is what is bound.
struct Address {
  std::string host;  // Numeric, and in brackets if IPv6.
  int port = 0;      // 0 lets the system choose.
  bool loopback = false;

  // Reads HOST:PORT and tries listening there: gRPC does not tell its caller why that failed.
  static absl::StatusOr<Address> ResolveAndTry(std::string_view text);

  std::string ToString() const;
};

}  // namespace saltmill
