#include "saltmill/client.h"

#include <algorithm>
#include <memory>
#include <tuple>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "error_payloads.h"
#include "grpcpp/channel.h"
#include "saltmill/v1/password_service.grpc.pb.h"
#include "utf8_validity.h"

namespace saltmill {
namespace {

using client_internal::AboutStoredHash;
using client_internal::WithReason;
using Stub = v1::PasswordService::Stub;

// A `string` field that is not UTF-8 makes the whole request undecodable, and the server could then
// name no cause. So those fields are checked here.
bool IsText(std::string_view bytes) { return utf8_range::IsStructurallyValid(bytes); }

absl::Status NotText(std::string_view field, std::string_view reason) {
  return WithReason(absl::InvalidArgumentError(absl::StrCat("the ", field, " is not UTF-8 text")),
                    reason);
}

absl::Status HashIsNotText() { return NotText("stored hash", "MALFORMED_HASH"); }

void Wipe(std::string* secret) {
  std::fill_n(static_cast<volatile char*>(secret->data()), secret->size(), 0);
}

template <class Request>
Request RequestFor(const CallOptions& options) {
  Request request;
  request.set_profile(options.profile);
  request.set_subject(options.subject);
  return request;
}

template <class Response>
using Reader = std::unique_ptr<grpc::ClientAsyncResponseReader<Response>>;

template <class Request, class Response>
using Method = Reader<Response> (Stub::*)(grpc::ClientContext*, const Request&,
                                          grpc::CompletionQueue*);

// With retries on, gRPC can lose a call and never report its deadline (see grpc/grpc#41036), and a
// blocking call would then never return. So this waits by itself, for a second longer.
template <class Request, class Response>
grpc::Status CallUntil(absl::Time deadline, Stub& stub, Method<Request, Response> method,
                       const Request& request, Response& response) {
  struct Pending {
    grpc::CompletionQueue queue;
    grpc::ClientContext context;
    Reader<Response> reader;
    Response response;
    grpc::Status status;
  };
  auto call = std::make_unique<Pending>();
  call->context.set_deadline(absl::ToChronoTime(deadline));
  call->reader = (stub.*method)(&call->context, request, &call->queue);
  call->reader->Finish(&call->response, &call->status, call.get());
  void* tag = nullptr;
  bool always_true = false;
  const auto enough = absl::ToChronoTime(std::max(deadline, absl::Now()) + absl::Seconds(1));
  if (call->queue.AsyncNext(&tag, &always_true, enough) != grpc::CompletionQueue::GOT_EVENT) {
    std::ignore = call.release();  // gRPC may still use it.
    return {grpc::DEADLINE_EXCEEDED, "Deadline Exceeded"};
  }
  call->queue.Shutdown();
  call->queue.Next(&tag, &always_true);
  response.Swap(&call->response);
  return call->status;
}

}  // namespace

class Client::Connection {
 public:
  Connection(std::string_view target, const std::shared_ptr<grpc::Channel>& channel,
             absl::Duration timeout)
      : target_(target), stub_(v1::PasswordService::NewStub(channel)), timeout_(timeout) {}

  template <class Request, class Response>
  absl::StatusOr<Response> Call(Method<Request, Response> method, const Request& request,
                                const CallOptions& options) const {
    if (!IsText(options.profile)) return NotText("profile", "UNKNOWN_PROFILE");
    const absl::Duration timeout = options.timeout.value_or(timeout_);
    Response response;
    absl::Status status =
        FromGrpcStatus(CallUntil(absl::Now() + timeout, *stub_, method, request, response));
    if (status.ok()) return response;
    if (!ErrorReasonOf(status).empty()) return status;
    const std::string within =
        absl::IsDeadlineExceeded(status) ? " within " + absl::FormatDuration(timeout) : "";
    return absl::Status(status.code(),
                        absl::StrCat("no answer from ", target_, within, ": ", status.message()));
  }

  template <class Request, class Response>
  absl::StatusOr<Response> CallOnHash(Method<Request, Response> method, Request& request,
                                      std::string_view hash, const CallOptions& options) const {
    if (!IsText(hash)) return HashIsNotText();
    request.set_hash(hash);
    absl::StatusOr<Response> response = Call(method, request, options);
    if (!response.ok()) return AboutStoredHash(response.status());
    return response;
  }

 private:
  std::string target_;
  std::unique_ptr<Stub> stub_;
  absl::Duration timeout_;
};

Client::Client(std::shared_ptr<const Connection> connection) : connection_(std::move(connection)) {}

absl::StatusOr<Client> Client::Create(std::string_view target, const ClientOptions& options) {
  if (options.timeout <= absl::ZeroDuration()) {
    return absl::InvalidArgumentError("the timeout must be above zero");
  }
  const auto channel = MakeChannel(target, options.tls);
  if (!channel.ok()) return channel.status();
  return Client(std::make_shared<Connection>(target, *channel, options.timeout));
}

absl::StatusOr<std::string> Client::Hash(std::string_view password,
                                         const CallOptions& options) const {
  auto request = RequestFor<v1::HashRequest>(options);
  request.set_password(password);
  request.set_priority(options.priority);
  const auto response = connection_->Call(&Stub::AsyncHash, request, options);
  Wipe(request.mutable_password());
  if (!response.ok()) return response.status();
  return response->hash();
}

Verification Client::Verify(std::string_view password, std::optional<std::string_view> stored_hash,
                            const CallOptions& options) const {
  auto request = RequestFor<v1::VerifyRequest>(options);
  request.set_password(password);
  request.set_priority(options.priority);
  if (stored_hash == "") stored_hash.reset();
  request.set_unknown_account(!stored_hash);
  const auto response =
      stored_hash ? connection_->CallOnHash(&Stub::AsyncVerify, request, *stored_hash, options)
                  : connection_->Call(&Stub::AsyncVerify, request, options);
  Wipe(request.mutable_password());

  Verification verification;
  if (!response.ok()) {
    verification.error = response.status();
  } else if (response->matches()) {
    verification.matches = true;
    if (!response->upgraded_hash().empty()) verification.upgraded_hash = response->upgraded_hash();
  }
  return verification;
}

absl::StatusOr<std::string> Client::DeriveKey(std::string_view password, const KeyParams& params,
                                              const CallOptions& options) const {
  if (!IsText(params.scheme)) return NotText("scheme", "INVALID_SCHEME");
  v1::DeriveKeyRequest request;
  request.set_password(password);
  request.set_salt(params.salt);
  request.set_scheme(params.scheme);
  request.set_key_length(params.key_length);
  request.set_secret(params.secret);
  request.set_associated_data(params.associated_data);
  request.set_priority(options.priority);
  auto response = connection_->Call(&Stub::AsyncDeriveKey, request, options);
  Wipe(request.mutable_password());
  Wipe(request.mutable_secret());
  if (!response.ok()) return response.status();
  std::string key = response->key();
  Wipe(response->mutable_key());
  return key;
}

absl::StatusOr<v1::UpgradeResponse> Client::Upgrade(std::string_view stored_hash,
                                                    const CallOptions& options) const {
  auto request = RequestFor<v1::UpgradeRequest>(options);
  return connection_->CallOnHash(&Stub::AsyncUpgrade, request, stored_hash, options);
}

absl::StatusOr<v1::InspectResponse> Client::Inspect(std::string_view stored_hash,
                                                    const CallOptions& options) const {
  auto request = RequestFor<v1::InspectRequest>(options);
  return connection_->CallOnHash(&Stub::AsyncInspect, request, stored_hash, options);
}

absl::StatusOr<v1::InspectBatchResponse> Client::InspectBatch(absl::Span<const HashAndSubject> rows,
                                                              const CallOptions& options) const {
  v1::InspectBatchRequest batch;
  for (const HashAndSubject& row : rows) {
    v1::InspectRequest* request = batch.add_requests();
    request->set_profile(options.profile);
    request->set_subject(row.subject);
    if (IsText(row.hash)) request->set_hash(row.hash);
  }
  auto response = connection_->Call(&Stub::AsyncInspectBatch, batch, options);
  if (!response.ok()) return response;
  for (int i = 0; i < std::min(batch.requests_size(), response->results_size()); ++i) {
    if (IsText(rows[i].hash)) continue;
    const absl::Status error = HashIsNotText();
    v1::Failure* failure = response->mutable_results(i)->mutable_failure();
    failure->set_reason(ErrorReasonOf(error));
    failure->set_message(error.message());
  }
  return response;
}

absl::StatusOr<v1::DescribeResponse> Client::Describe(const CallOptions& options) const {
  return connection_->Call(&Stub::AsyncDescribe, v1::DescribeRequest(), options);
}

}  // namespace saltmill
