find_package(prometheus-cpp CONFIG REQUIRED)

saltmill_library(server_resident_memory SOURCES resident_memory.cc)

saltmill_library(server_metrics
  SOURCES metrics.cc
  LINK absl::statusor absl::strings prometheus-cpp::core prometheus-cpp::pull server_resident_memory)
