add_executable(bench_estimate estimate.c microkernels.c ../support/custom_kernel.c)
set_target_properties(bench_estimate PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
target_link_libraries(bench_estimate PRIVATE wp_emulator PkgConfig::JANSSON m)
