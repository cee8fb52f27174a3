saltmill_test(guarded_port_test SOURCES guarded_port_test.cc LINK server_rpc)
