#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "kernels/common/secret.h"
#include "server/schemes/scheme.h"

namespace saltmill {

inline constexpr size_t kMaxStoredHashBytes = 1024;
// The original hash and up to seven wraps.
inline constexpr size_t kMaxLayers = 8;

// Drops trailing white space and NULs and our plug-ins' prefixes. Fails with MALFORMED_HASH if what
// remains is empty, too long or not printable ASCII. Applying it to its own result changes nothing.
absl::StatusOr<std::string_view> TrimStoredHash(std::string_view text);

class Layer;

// An unsealed stored hash in any format that we verify. Immutable.
class StoredHash {
 public:
  // Trims and reads `text` without hashing. Fails with MALFORMED_HASH or UNKNOWN_FORMAT.
  static absl::StatusOr<StoredHash> Parse(std::string_view text);

  // How it is written, such as "phc", "django" or "wrapped". A string literal.
  std::string_view format() const;
  // The outermost layer's algorithm. A string literal, so it is safe as a metric label.
  std::string_view algorithm() const;
  // Its algorithm and costs.
  std::string_view scheme() const;
  bool is_wrapped() const { return layers_.size() > 1; }
  // Each layer's algorithm and costs, innermost first.
  std::vector<std::string> LayerSchemes() const;

  // Whether the outermost layer is weaker than `profile`, or has a salt or tag under 16 bytes.
  bool IsWeakerThan(const Scheme& profile) const;

  // What Matches costs for a password of this length, over all layers.
  Cost Price(size_t password_bytes) const;

  // Compares in constant time. A password that the algorithm cannot take is a mismatch.
  absl::StatusOr<bool> Matches(std::string_view password, const Cpu& cpu,
                               const Workspace& workspace) const;

  // The string that Wrap would write, with a zero salt and tag, for measuring and pricing it
  // without hashing. Fails with COST_TOO_HIGH where Wrap would: the result is too deep or too long,
  // or the profile cannot take the digest as a password.
  absl::StatusOr<std::string> WrappedShape(const Scheme& profile) const;

  // Replaces the digest by the profile's hash of it. Costs profile.Price(kTagBytes).
  absl::StatusOr<std::string> Wrap(const Scheme& profile, const Cpu& cpu,
                                   const Workspace& workspace) const;

 private:
  std::string_view format_;
  std::vector<std::shared_ptr<const Layer>> layers_;  // Innermost first.
  Secret digest_;
};

// Hashes with a fresh salt and writes the PHC string. Costs scheme.Price(kTagBytes).
absl::StatusOr<std::string> HashPassword(const Scheme& scheme, std::string_view password,
                                         const Cpu& cpu, const Workspace& workspace);

}  // namespace saltmill
