#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>

#include "absl/status/statusor.h"
#include "server/passwords/passwords.h"
#include "server/pool/pool.h"
#include "server/rpc/access.h"
#include "server/rpc/address.h"
#include "server/rpc/tls.h"

namespace grpc {
class Server;
}

namespace saltmill {

struct RpcOptions {
  Address address;
  std::optional<Address> health_address;
  AccessList access;
  Duration min_failure_time{};
  int max_connections = 0;
  Duration max_connection_age{};  // Zero means no limit.
  std::string version;
};

// What the handlers use. All of it must outlive the server.
struct Backend {
  Passwords& passwords;
  KeyStore& keys;
  Pool& pool;
  Events& events;
};

class GuardedPort;
class Service;

// The service's port, and the separate plaintext port that serves health alone.
class RpcServer {
 public:
  // Serves in plaintext if `tls` is null.
  static absl::StatusOr<std::unique_ptr<RpcServer>> Start(RpcOptions options, Tls* tls,
                                                          const Backend& backend);
  ~RpcServer();

  // With the ports that were bound.
  const RpcOptions& options() const { return options_; }

  // What has gone wrong with connections since the last call, for the log.
  std::set<std::string> TakeWarnings();

  // The first step of a drain. Calls are still served.
  void ReportNotServing();

  // Takes no more calls, and returns once those in flight have ended, or been cancelled at
  // `timeout`.
  void Shutdown(Duration timeout);

 private:
  RpcServer(RpcOptions options, const Backend& backend);

  RpcOptions options_;
  Pool& pool_;
  std::shared_ptr<GuardedPort> port_;
  std::unique_ptr<Service> service_;
  std::unique_ptr<grpc::Server> server_;
  std::unique_ptr<grpc::Server> health_server_;
};

}  // namespace saltmill
