saltmill_test(doze_test SOURCES doze_test.cc LINK server_pool)
saltmill_test(guarded_port_test SOURCES guarded_port_test.cc LINK server_rpc)
