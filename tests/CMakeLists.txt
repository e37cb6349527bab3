pkg_check_modules(CHECK REQUIRED IMPORTED_TARGET check)

add_library(wp_test_main STATIC support/main.c)
target_link_libraries(wp_test_main PUBLIC PkgConfig::CHECK m)

# warpool_suites(SOURCES a.c b.c LIBRARIES ...): one program and one CTest entry per source file.
# Suites with a label, large or browser, run only under the CTest preset of that name.
function(warpool_suites)
  cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES;LABELS" ${ARGN})
  get_filename_component(folder ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  if(ARG_LABELS)
    set(opt_in CONFIGURATIONS ${ARG_LABELS})
  endif()
  foreach(source ${ARG_SOURCES})
    string(REGEX REPLACE "(_test)?\\.c$" "" name "${folder}/${source}")
    string(REPLACE "/" "_" name ${name})
    add_executable(test_${name} ${source})
    set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
    target_compile_definitions(test_${name} PRIVATE WP_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
                                                    WP_BIN_DIR="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
    target_link_libraries(test_${name} PRIVATE wp_test_main ${ARG_LIBRARIES})
    add_test(NAME ${name} COMMAND test_${name} ${opt_in})
    set_tests_properties(${name} PROPERTIES LABELS "${ARG_LABELS}")
  endforeach()
endfunction()

add_subdirectory(emulator)
add_subdirectory(bench)
if(NOT WARPOOL_EMULATOR_ONLY)
  add_subdirectory(protocol)
  add_subdirectory(server)
  add_subdirectory(clients)
  add_subdirectory(e2e)
endif()
