pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

set(support backward.c custom_kernel.c jobs.c planning.c pooling.c random_jobs.c recorder.c reference.c tensors.c
            reports.c)
list(TRANSFORM support PREPEND ../support/)
add_library(wp_test_emulator STATIC ${support})
target_link_libraries(wp_test_emulator PUBLIC wp_emulator PkgConfig::CHECK PkgConfig::JANSSON m)

file(GLOB_RECURSE suites RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *_test.c)
list(REMOVE_ITEM suites large_test.c)
warpool_suites(SOURCES ${suites} LIBRARIES wp_test_emulator)
warpool_suites(SOURCES large_test.c LIBRARIES wp_test_emulator LABELS large)

# Suites run side by side, so a spinning thread would only delay the one that it waits for.
get_directory_property(tests TESTS)
set_tests_properties(${tests} PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive)

foreach(target wp_base wp_emulator wp_vector_PORTABLE)
  string(APPEND objects "$<JOIN:$<TARGET_OBJECTS:${target}>,\n>\n")
endforeach()
file(GENERATE OUTPUT objects.txt CONTENT "${objects}")
add_test(NAME emulator_layers WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
         COMMAND sh tests/emulator/layers.sh ${CMAKE_NM} ${CMAKE_CURRENT_BINARY_DIR}/objects.txt)
