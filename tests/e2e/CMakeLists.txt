add_library(wp_test_daemon STATIC ../support/client.c ../support/daemon.c)
target_link_libraries(wp_test_daemon PUBLIC wp_test_wire)
target_compile_definitions(wp_test_daemon PRIVATE WP_DAEMON="$<TARGET_FILE:warpoold>")
add_dependencies(wp_test_daemon warpoold)

add_library(wp_test_scenario STATIC scenario.c)
target_link_libraries(wp_test_scenario PUBLIC wp_test_daemon)

warpool_suites(SOURCES access_test.c admission_test.c calibrate_test.c chain_test.c check_operands_test.c check_test.c
                       chunks_test.c compare_test.c connections_test.c file_segments_test.c methods_test.c
                       operation_test.c profile_test.c races_test.c scheduling_test.c segments_test.c soak_test.c
                       sparse_test.c surroundings_test.c tune_test.c
               LIBRARIES wp_test_scenario)
warpool_suites(SOURCES launch_test.c source_test.c LIBRARIES wp_test_scenario wp_test_compiling)
warpool_suites(SOURCES pynvim_test.c LIBRARIES wp_test_scenario LABELS interop)
warpool_suites(SOURCES large_test.c LIBRARIES wp_test_scenario LABELS large)

add_test(NAME e2e_long_soak COMMAND test_e2e_soak CONFIGURATIONS large)
set_tests_properties(e2e_long_soak PROPERTIES LABELS large ENVIRONMENT WARPOOL_SOAK_ROUNDS=100)
