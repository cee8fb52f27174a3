saltmill_library(load_plan SOURCES plan.cc LINK cli_support utf8_range::utf8_validity)

saltmill_program(saltmill-load
  SOURCES driver.cc main.cc report.cc workload.cc
  LINK load_plan absl::str_format nlohmann_json::nlohmann_json)
saltmill_runs_once(main.cc)
