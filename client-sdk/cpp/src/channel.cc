#include "saltmill/channel.h"

#include <cerrno>
#include <cstring>
#include <fstream>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "grpcpp/create_channel.h"
#include "grpcpp/security/credentials.h"
#include "grpcpp/security/tls_certificate_provider.h"
#include "grpcpp/security/tls_credentials_options.h"
#include "grpcpp/version_info.h"

namespace saltmill {
namespace {

using grpc::experimental::FileWatcherCertificateProvider;

constexpr unsigned kCertificateRefreshSeconds = 10;
constexpr char kServiceConfig[] =
#include "service_config.inc"
    ;

absl::StatusOr<std::string> GrpcName(std::string_view target) {
  for (std::string_view scheme : {"dns:", "ipv4:", "ipv6:", "unix:", "unix-abstract:", "xds:"}) {
    if (absl::StartsWith(target, scheme)) return std::string(target);
  }
  const size_t colon = target.rfind(':');
  int port = 0;
  if (colon == 0 || colon == target.npos || target.find_first_of("/ ") != target.npos ||
      !absl::SimpleAtoi(target.substr(colon + 1), &port) || port < 1 || port > 65535) {
    return absl::InvalidArgumentError(absl::StrCat(
        "the target \"", target, "\" is neither HOST:PORT nor a gRPC name like dns:///HOST:PORT"));
  }
  return absl::StrCat("dns:///", target);
}

// gRPC only logs a file that it cannot read, and then fails each handshake without saying why.
absl::Status CheckReadable(const std::string& path) {
  errno = 0;
  if (path.empty() || std::ifstream(path).peek() != EOF) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("cannot read the TLS file ", path, ": ",
                                                 errno ? std::strerror(errno) : "it is empty"));
}

absl::Status CheckPem(const FileWatcherCertificateProvider& provider, std::string_view files) {
  absl::Status status = provider.ValidateCredentials();
  if (status.ok()) return status;
  return absl::InvalidArgumentError(
      absl::StrCat("cannot use ", files, " for TLS: ", status.message()));
}

absl::StatusOr<std::shared_ptr<grpc::ChannelCredentials>> Credentials(const TlsOptions& tls) {
  if (tls.cert_file.empty() != tls.key_file.empty()) {
    return absl::InvalidArgumentError("mutual TLS needs both a certificate and its key");
  }
  absl::Status status;
  for (const std::string& path : {tls.ca_file, tls.cert_file, tls.key_file}) {
    status.Update(CheckReadable(path));
  }
  if (!status.ok()) return status;

  std::shared_ptr<FileWatcherCertificateProvider> roots;
  std::shared_ptr<FileWatcherCertificateProvider> identity;
  if (!tls.ca_file.empty()) {
    roots =
        std::make_shared<FileWatcherCertificateProvider>(tls.ca_file, kCertificateRefreshSeconds);
    status.Update(CheckPem(*roots, tls.ca_file));
  }
  if (!tls.cert_file.empty()) {
    identity = std::make_shared<FileWatcherCertificateProvider>(tls.key_file, tls.cert_file,
                                                                kCertificateRefreshSeconds);
    status.Update(CheckPem(*identity, absl::StrCat(tls.cert_file, " and ", tls.key_file)));
  }
  if (!status.ok()) return status;

  grpc::experimental::TlsChannelCredentialsOptions options;
#if GRPC_CPP_VERSION_MINOR >= 83
  if (roots) options.set_root_certificate_provider(roots);
  if (identity) options.set_identity_certificate_provider(identity);
#else
  // Older versions take one provider for all of the files.
  if (roots || identity) {
    options.set_certificate_provider(std::make_shared<FileWatcherCertificateProvider>(
        tls.key_file, tls.cert_file, tls.ca_file, kCertificateRefreshSeconds));
  }
  if (roots) options.watch_root_certs();
  if (identity) options.watch_identity_key_cert_pairs();
#endif
  return grpc::experimental::TlsCredentials(options);
}

grpc::ChannelArguments Arguments() {
  grpc::ChannelArguments arguments;
  arguments.SetServiceConfigJSON(kServiceConfig);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 30'000);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 10'000);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  // With the default of 30 s, a quick rollout leaves the client with only dead addresses.
  arguments.SetInt(GRPC_ARG_DNS_MIN_TIME_BETWEEN_RESOLUTIONS_MS, 1'000);
  // With the default of 2 minutes, logins would go on failing long after an outage.
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 5'000);
  // A stray http_proxy variable must not route passwords through a third party.
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  return arguments;
}

}  // namespace

absl::StatusOr<std::shared_ptr<grpc::Channel>> MakeChannel(std::string_view target,
                                                           const std::optional<TlsOptions>& tls) {
  const absl::StatusOr<std::string> name = GrpcName(target);
  if (!name.ok()) return name.status();
  grpc::ChannelArguments arguments = Arguments();
  if (!tls) return grpc::CreateCustomChannel(*name, grpc::InsecureChannelCredentials(), arguments);

  const auto credentials = Credentials(*tls);
  if (!credentials.ok()) return credentials.status();
  if (!tls->server_name.empty()) arguments.SetSslTargetNameOverride(tls->server_name);
  return grpc::CreateCustomChannel(*name, *credentials, arguments);
}

}  // namespace saltmill
