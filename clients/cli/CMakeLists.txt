pkg_check_modules(POPT REQUIRED IMPORTED_TARGET GLOBAL popt)

# Everything but main, so that the suites can link it.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.c)
add_library(wp_cli STATIC ${sources})
target_link_libraries(wp_cli PUBLIC wp_client PRIVATE PkgConfig::POPT m)

add_executable(warpool main.c)
target_link_libraries(warpool PRIVATE wp_cli)
install(TARGETS warpool)
