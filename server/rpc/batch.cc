#include "server/rpc/batch.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format_lite.h>

#include "absl/strings/str_cat.h"
#include "server/errors/errors.h"

namespace saltmill {

absl::Status ParseBatch(std::span<const uint8_t> bytes, v1::InspectBatchRequest& batch) {
  using google::protobuf::internal::WireFormatLite;
  constexpr uint32_t kEntry = WireFormatLite::MakeTag(v1::InspectBatchRequest::kRequestsFieldNumber,
                                                      WireFormatLite::WIRETYPE_LENGTH_DELIMITED);
  const int size = static_cast<int>(bytes.size());
  google::protobuf::io::CodedInputStream input(bytes.data(), size);
  int entries = 0;
  while (const uint32_t tag = input.ReadTag()) {
    if (!WireFormatLite::SkipField(&input, tag)) break;
    entries += tag == kEntry;
  }
  if (entries > kMaxBatch) {
    return Error(Reason::kInvalidInput, absl::StrCat("the batch has ", entries,
                                                     " requests, over the limit of ", kMaxBatch));
  }
  // What could not be counted is not decoded.
  if (input.ConsumedEntireMessage() && batch.ParseFromArray(bytes.data(), size))
    return absl::OkStatus();
  return Error(Reason::kInvalidInput,
               "the request is no InspectBatchRequest, or has text that is not UTF-8");
}

}  // namespace saltmill
