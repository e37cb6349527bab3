pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson)
add_library(wp_test_wire STATIC ../support/wire.c)
target_link_libraries(wp_test_wire PUBLIC wp_protocol PkgConfig::CHECK PRIVATE PkgConfig::JANSSON)

warpool_suites(SOURCES codec_test.c stream_test.c LIBRARIES wp_test_wire)
