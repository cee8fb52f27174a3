# Scripts in build/arm/emulated that run aarch64 programs: ours for the tests, and the code
# generators that match the aarch64 libraries for the build.
set(emulated "${PROJECT_BINARY_DIR}/emulated")
list(JOIN CMAKE_CROSSCOMPILING_EMULATOR "' '" emulator)

foreach(program IN ITEMS
    "${tools}/arm-libraries/bin/protoc" "${tools}/arm-libraries/bin/grpc_cpp_plugin"
    "${SALTMILL_PROGRAM_DIR}/saltmill" "${SALTMILL_PROGRAM_DIR}/saltmilld"
    "${SALTMILL_PROGRAM_DIR}/saltmill-load")
  cmake_path(GET program FILENAME name)
  file(CONFIGURE OUTPUT "${emulated}/${name}" @ONLY
    CONTENT "#!/bin/sh\nexec '@emulator@' '@program@' \"$@\"\n")
  file(CHMOD "${emulated}/${name}" PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
endforeach()

# gRPC's package leaves this out of a cross build.
add_executable(gRPC::grpc_cpp_plugin IMPORTED)
set_target_properties(gRPC::grpc_cpp_plugin PROPERTIES IMPORTED_LOCATION "${emulated}/grpc_cpp_plugin")
cmake_language(DEFER CALL
  set_target_properties protobuf::protoc PROPERTIES IMPORTED_LOCATION_RELEASE "${emulated}/protoc")
