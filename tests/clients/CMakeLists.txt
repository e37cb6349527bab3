add_library(wp_test_scratch STATIC network.c scratch.c)
target_compile_definitions(wp_test_scratch PRIVATE WP_BIN_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
target_link_libraries(wp_test_scratch PUBLIC PkgConfig::CHECK)

warpool_suites(SOURCES compare_test.c connection_test.c flag_test.c output_test.c table_test.c tensor_file_test.c
                       verdict_test.c
               LIBRARIES wp_cli wp_test_scratch)

# These two use the real programs, and the library as it is installed.
warpool_suites(SOURCES cli_test.c LIBRARIES wp_cli wp_test_scratch)
warpool_suites(SOURCES library_test.c LIBRARIES libwarpool wp_test_scratch)
add_dependencies(test_clients_cli warpool warpoold)
add_dependencies(test_clients_library warpoold)

warpool_suites(SOURCES check_test.c check_backward_test.c family_test.c files_test.c launch_test.c source_test.c
                       splicer_test.c tune_test.c tutorial_test.c
               LIBRARIES wp_cli wp_test_scratch)
warpool_suites(SOURCES browser_test.c LIBRARIES wp_test_scratch LABELS browser)
foreach(suite check check_backward family files launch source splicer tensor_file tune tutorial browser)
  add_dependencies(test_clients_${suite} warpool warpoold)
endforeach()

warpool_suites(SOURCES csv_jobs_test.c job_file_test.c result_file_test.c LIBRARIES wp_cli wp_test_scratch)
warpool_suites(SOURCES sweep_test.c LIBRARIES wp_cli wp_test_scratch wp_test_daemon)
add_dependencies(test_clients_sweep warpool warpoold)
warpool_suites(SOURCES vendor_table_test.c LIBRARIES wp_cli wp_test_scratch)
add_dependencies(test_clients_vendor_table warpool warpoold)
warpool_suites(SOURCES standings_test.c LIBRARIES wp_cli wp_test_scratch)
add_dependencies(test_clients_standings warpool warpoold)
warpool_suites(SOURCES load_test.c load_parts_test.c LIBRARIES wp_cli wp_test_scratch wp_test_daemon)
add_dependencies(test_clients_load warpool)

warpool_suites(SOURCES retry_test.c LIBRARIES wp_cli wp_test_scratch)
warpool_suites(SOURCES big_tensor_test.c kernel_test.c network_test.c LIBRARIES libwarpool wp_test_scratch)
warpool_suites(SOURCES huge_tensor_test.c LIBRARIES libwarpool wp_test_scratch LABELS large)
warpool_suites(SOURCES pool_test.c LIBRARIES wp_test_scratch LABELS haproxy)
foreach(suite big_tensor kernel network huge_tensor pool)
  add_dependencies(test_clients_${suite} warpool warpoold)
endforeach()

warpool_suites(SOURCES calibrate_test.c constants_test.c LIBRARIES wp_cli wp_test_scratch)
add_dependencies(test_clients_calibrate warpool warpoold)
add_dependencies(test_clients_constants warpool warpoold)

warpool_suites(SOURCES own_plans_test.c LIBRARIES wp_test_scratch)
add_dependencies(test_clients_own_plans warpool warpoold)
