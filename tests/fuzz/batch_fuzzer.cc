// The bytes of an InspectBatch request, the one message that we look into before protobuf does.

#include "server/errors/errors.h"
#include "server/rpc/batch.h"
#include "tests/fuzz/fuzz.h"

namespace saltmill::fuzz {

void Try(std::string_view input) {
  v1::InspectBatchRequest batch;
  const absl::Status status =
      ParseBatch({reinterpret_cast<const uint8_t*>(input.data()), input.size()}, batch);
  Expect(batch.requests_size() <= kMaxBatch, "no more entries are decoded than the limit");
  Expect(status.ok() || ReasonOf(status) == Reason::kInvalidInput, "a refusal is INVALID_INPUT");
  v1::InspectBatchRequest plain;
  Expect(status.ok() == (plain.ParseFromString(input) && plain.requests_size() <= kMaxBatch),
         "within the limit, we take just what protobuf takes");
}

}  // namespace saltmill::fuzz
