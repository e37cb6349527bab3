add_library(wp_test_compiling STATIC compiling.c)
target_link_libraries(wp_test_compiling PUBLIC wp_compiler PkgConfig::CHECK)

add_library(wp_test_kernels STATIC launching.c)
target_link_libraries(wp_test_kernels PUBLIC wp_test_emulator wp_test_compiling)

file(GLOB suites RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *_test.c)
warpool_suites(SOURCES ${suites} LIBRARIES wp_test_kernels)
target_sources(test_kernels_random PRIVATE random_kernel.c)
target_compile_definitions(test_kernels_random PRIVATE WP_C_COMPILER="${CMAKE_C_COMPILER}")
target_link_libraries(test_kernels_random PRIVATE ${CMAKE_DL_LIBS})

get_directory_property(tests TESTS)
if(tests)
  set_tests_properties(${tests} PROPERTIES ENVIRONMENT OMP_WAIT_POLICY=passive)
endif()
