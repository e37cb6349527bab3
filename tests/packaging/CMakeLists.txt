warpool_suites(SOURCES interface_test.c LIBRARIES wp_test_scratch)
add_dependencies(test_packaging_interface libwarpool manuals)

# The first two install what `./dev package` left in dist.
warpool_suites(SOURCES deb_test.c pip_test.c readme_test.c LIBRARIES wp_test_scratch LABELS packages)

# Built here too, so that the compilers and clang-tidy check it.
add_executable(example_pool ${PROJECT_SOURCE_DIR}/examples/pool.c)
target_link_libraries(example_pool PRIVATE libwarpool)
set_target_properties(example_pool PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
