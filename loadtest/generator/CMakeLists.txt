saltmill_program(saltmill-load
  SOURCES driver.cc main.cc plan.cc report.cc workload.cc
  LINK cli_support absl::str_format nlohmann_json::nlohmann_json utf8_range::utf8_validity)
saltmill_runs_once(main.cc)
