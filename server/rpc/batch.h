#pragma once

#include <cstdint>
#include <span>

#include "absl/status/status.h"
#include "saltmill/v1/password_service.pb.h"

namespace saltmill {

inline constexpr int kMaxBatch = 128;

// Counts the entries before it decodes any, since two bytes on the wire can become a whole message.
absl::Status ParseBatch(std::span<const uint8_t> bytes, v1::InspectBatchRequest& batch);

}  // namespace saltmill
