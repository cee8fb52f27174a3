.PHONY: test-arm

# On Arm itself, the other tests already run the NEON kernel.
ifeq ($(shell uname -m),x86_64)
test:: test-arm
endif

ARM_TESTS ?= tests/e2e/test_{algorithms,api,cli,tls}.py -k 'vector or tls or rfc or libargon2'

# Builds the programs for aarch64, and runs the vectors and TLS through them under qemu-user.
test-arm:
	@tools/install arm python
	@CONDA_SUBDIR=linux-aarch64 tools/install arm-libraries
	$(call cmake_build,arm,programs)
	SALTMILL_TEST_BIN=build/arm/emulated $(PYTEST) $(ARM_TESTS)
