# Kernel source to bytecode. Clients link it, and the daemon does not.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS front/*.c ir/*.c lower/*.c)
file(GLOB_RECURSE language_headers CONFIGURE_DEPENDS include/*.h)

# The library carries the language's headers, so that it never has to find them.
add_custom_command(OUTPUT embedded_headers.c DEPENDS embed.cmake ${language_headers} VERBATIM
                   COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/include -DOUTPUT=embedded_headers.c
                           -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake)

add_library(wp_compiler STATIC arena.c ${sources} ${CMAKE_CURRENT_BINARY_DIR}/embedded_headers.c)
target_link_libraries(wp_compiler PUBLIC wp_base)
