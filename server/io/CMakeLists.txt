saltmill_library(server_loop
  SOURCES loop.cc sockets.cc waiter.cc
  LINK absl::any_invocable absl::statusor absl::strings absl::time Threads::Threads)

saltmill_library(server_io
  SOURCES connection.cc engine.cc listener.cc
  LINK gRPC::grpc kernels_common server_loop)
