# Kernel source to bytecode. Clients link it, and the daemon does not.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
if(sources)
  add_library(wp_compiler STATIC ${sources})
  target_link_libraries(wp_compiler PUBLIC wp_base)
endif()
