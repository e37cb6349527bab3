file(GLOB page_files CONFIGURE_DEPENDS report/page/*)
add_custom_command(OUTPUT report_page.c DEPENDS report/embed.cmake ${page_files}
                   COMMAND ${CMAKE_COMMAND} -DOUTPUT=report_page.c -P ${CMAKE_CURRENT_SOURCE_DIR}/report/embed.cmake)

# Everything but main, so that the suites can link it.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.c)
add_library(wp_cli STATIC ${sources} report_page.c)
target_link_libraries(wp_cli PUBLIC wp_client PRIVATE PkgConfig::XXHASH m)

add_executable(warpool main.c)
target_link_libraries(warpool PRIVATE wp_cli)
install(TARGETS warpool)
