pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET GLOBAL jansson)

add_subdirectory(c)
add_subdirectory(cli)
