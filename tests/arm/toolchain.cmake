# Builds for aarch64 on x86-64, with the tool sets `arm` and `arm-libraries`.
get_filename_component(tools "${CMAKE_CURRENT_LIST_DIR}/../../.tools" ABSOLUTE)

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_CXX_COMPILER "${tools}/arm/bin/aarch64-conda-linux-gnu-g++")
set(CMAKE_PREFIX_PATH "${tools}/arm-libraries" "${tools}/arm")
set(CMAKE_EXE_LINKER_FLAGS_INIT "-Wl,-rpath-link,${tools}/arm-libraries/lib")
set(CMAKE_CROSSCOMPILING_EMULATOR
  "${tools}/arm/bin/qemu-execve-aarch64" -L "${tools}/arm/aarch64-conda-linux-gnu/sysroot")
set(CMAKE_PROJECT_saltmill_INCLUDE "${CMAKE_CURRENT_LIST_DIR}/emulated.cmake")
