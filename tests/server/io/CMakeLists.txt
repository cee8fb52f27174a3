saltmill_test(loop_test SOURCES loop_test.cc LINK server_loop)
saltmill_test(connection_test SOURCES connection_test.cc LINK server_io)
