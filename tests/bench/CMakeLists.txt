set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

add_executable(bench_estimate estimate/fit.c estimate/main.c estimate/simt_trials.c estimate/vector_trials.c ../support/custom_kernel.c)
target_compile_definitions(bench_estimate PRIVATE KERNELS_PATH="${CMAKE_CURRENT_SOURCE_DIR}/estimate/kernels.asc")
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
target_link_libraries(bench_estimate PRIVATE wp_emulator wp_compiler PkgConfig::JANSSON m)

if(NOT WARPOOL_EMULATOR_ONLY)
  add_executable(bench_latency latency.c)
  target_link_libraries(bench_latency PRIVATE wp_test_main wp_test_scenario)

  pkg_check_modules(BARE REQUIRED IMPORTED_TARGET libuv openssl)
  add_executable(bench_bare bare.c)
  target_link_libraries(bench_bare PRIVATE wp_emulator PkgConfig::BARE)

  add_executable(bench_client client.c)
  target_link_libraries(bench_client PRIVATE wp_emulator libwarpool)
endif()
