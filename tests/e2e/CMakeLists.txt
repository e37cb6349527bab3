add_library(wp_test_daemon STATIC ../support/daemon.c)
target_link_libraries(wp_test_daemon PUBLIC wp_test_wire)
target_compile_definitions(wp_test_daemon PRIVATE WP_DAEMON="$<TARGET_FILE:warpoold>")
add_dependencies(wp_test_daemon warpoold)

warpool_suites(SOURCES connections_test.c methods_test.c profile_test.c tune_test.c LIBRARIES wp_test_daemon)
