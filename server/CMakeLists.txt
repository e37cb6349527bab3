pkg_check_modules(LIBUV REQUIRED IMPORTED_TARGET libuv)
find_package(Threads REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
add_library(wp_server STATIC ${sources})
target_link_libraries(wp_server PUBLIC wp_protocol wp_emulator PkgConfig::LIBUV Threads::Threads)

add_executable(warpoold main.c)
target_link_libraries(warpoold PRIVATE wp_server)
install(TARGETS warpoold)
