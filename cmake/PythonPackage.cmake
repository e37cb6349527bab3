# The Python package carries the library and both programs. The wheel holds them as files; for the tests,
# python/warpool in the build folder has the same layout in links.
set(package ${PROJECT_BINARY_DIR}/python/warpool)
file(REMOVE_RECURSE ${package})
file(MAKE_DIRECTORY ${package}/bin ${package}/lib)

file(GLOB modules CONFIGURE_DEPENDS clients/python/warpool/*)
list(FILTER modules EXCLUDE REGEX "/__pycache__$")
foreach(module ${modules})
  cmake_path(GET module FILENAME name)
  file(CREATE_LINK ${module} ${package}/${name} SYMBOLIC)
endforeach()
foreach(binary bin/warpool bin/warpoold lib/libwarpool.so)
  file(CREATE_LINK ${PROJECT_BINARY_DIR}/${binary} ${package}/${binary} SYMBOLIC)
endforeach()
add_custom_target(python DEPENDS warpool warpoold libwarpool)

install(TARGETS warpool warpoold DESTINATION warpool/bin COMPONENT python EXCLUDE_FROM_ALL)
install(PROGRAMS $<TARGET_FILE:libwarpool> DESTINATION warpool/lib RENAME libwarpool.so
        COMPONENT python EXCLUDE_FROM_ALL)
install(DIRECTORY emulator/compiler/include DESTINATION warpool COMPONENT python EXCLUDE_FROM_ALL)
