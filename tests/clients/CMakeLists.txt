add_library(wp_test_scratch STATIC network.c scratch.c)
target_compile_definitions(wp_test_scratch PRIVATE WP_BIN_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
target_link_libraries(wp_test_scratch PUBLIC PkgConfig::CHECK PkgConfig::JANSSON)
# A scratch folder has the real programs on its PATH.
add_dependencies(wp_test_scratch warpool warpoold)

warpool_suites(SOURCES calibrate_test.c check_backward_test.c check_test.c cli_test.c compare_test.c
                       connection_test.c constants_test.c family_test.c files_test.c flag_test.c
                       job_file_test.c launch_test.c load_parts_test.c output_test.c own_plans_test.c
                       result_file_test.c retry_test.c source_test.c splicer_test.c standings_test.c table_test.c
                       tensor_file_test.c tune_test.c tutorial_test.c vendor_table_test.c verdict_test.c
               LIBRARIES wp_cli wp_test_scratch)
warpool_suites(SOURCES load_test.c sweep_test.c LIBRARIES wp_cli wp_test_scratch wp_test_daemon)

# These use the library as it is installed.
warpool_suites(SOURCES big_tensor_test.c kernel_test.c library_test.c network_test.c
               LIBRARIES libwarpool wp_test_scratch)
warpool_suites(SOURCES huge_tensor_test.c LIBRARIES libwarpool wp_test_scratch LABELS large)

warpool_suites(SOURCES browser_test.c LIBRARIES wp_test_scratch LABELS browser)
warpool_suites(SOURCES pool_test.c LIBRARIES wp_test_scratch LABELS haproxy)
