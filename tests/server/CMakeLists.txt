warpool_suites(SOURCES executor_test.c memory_test.c LIBRARIES wp_server wp_test_wire)
