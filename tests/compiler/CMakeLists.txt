add_library(wp_test_lowering STATIC lowering.c)
target_link_libraries(wp_test_lowering PUBLIC wp_test_kernels)

file(GLOB suites RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *_test.c)
warpool_suites(SOURCES ${suites} LIBRARIES wp_test_lowering)

get_directory_property(tests TESTS)
set_tests_properties(${tests} PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive)
