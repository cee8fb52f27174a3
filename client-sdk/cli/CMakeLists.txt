# What the command shares with saltmill-load.
saltmill_library(cli_support
  SOURCES input.cc process.cc values.cc
  LINK saltmill::client CLI11::CLI11 absl::log_globals absl::log_initialize absl::strings)
target_compile_definitions(cli_support PUBLIC SALTMILL_CLIENT_VERSION="${PROJECT_VERSION}")

saltmill_program(saltmill SOURCES commands.cc main.cc LINK cli_support absl::str_format)
saltmill_runs_once(main.cc)
