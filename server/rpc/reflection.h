#pragma once

#include <grpcpp/generic/callback_generic_service.h>

namespace saltmill {

// Serves gRPC's reflection protocol, and answers UNIMPLEMENTED to any other unknown method.
//
// gRPC's own plug-in parses a request of any size and keeps it while the stream is open, where
// padding can make it 50 times larger. This one checks the size first.
class Reflection final : public grpc::CallbackGenericService {
 public:
  grpc::ServerGenericBidiReactor* CreateReactor(
      grpc::GenericCallbackServerContext* context) override;
};

}  // namespace saltmill
