warpool_suites(SOURCES executor_test.c budget_test.c recent_plans_test.c reply_size_test.c stats_test.c
               LIBRARIES wp_server wp_test_wire)
warpool_suites(SOURCES machine_test.c LIBRARIES wp_server wp_test_scratch)
add_dependencies(test_server_machine warpool warpoold)
