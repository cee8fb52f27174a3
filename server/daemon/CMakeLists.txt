saltmill_library(server_values SOURCES values.cc LINK absl::statusor absl::strings absl::time)

saltmill_program(saltmilld
  SOURCES calibrate.cc command_line.cc config_file.cc footprint.cc key_commands.cc log.cc
    main.cc reporter.cc serve.cc sizing.cc
  LINK absl::log_initialize CLI11::CLI11 server_limits server_metrics server_rpc server_values)
target_compile_definitions(saltmilld PRIVATE SALTMILL_VERSION="${PROJECT_VERSION}")
saltmill_runs_once(command_line.cc config_file.cc)
