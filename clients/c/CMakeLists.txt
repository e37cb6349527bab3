# libcsv has no pkg-config file.
find_path(CSV_INCLUDE_DIR csv.h REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)

# Compiled once, for the shared library and for the command line, which then needs no library path.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(wp_client OBJECT ${sources})
target_link_libraries(wp_client PUBLIC wp_protocol wp_compiler PkgConfig::JANSSON PRIVATE PkgConfig::XXHASH ${CSV_LIBRARY} m)
target_include_directories(wp_client SYSTEM PRIVATE ${CSV_INCLUDE_DIR})

add_library(libwarpool SHARED)
target_link_libraries(libwarpool PRIVATE wp_client)
set_target_properties(libwarpool PROPERTIES OUTPUT_NAME warpool PUBLIC_HEADER warpool.h VERSION ${PROJECT_VERSION}
                                            SOVERSION ${PROJECT_VERSION_MAJOR} EXPORT_NAME warpool)
target_include_directories(libwarpool INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
install(TARGETS libwarpool EXPORT warpool INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/warpool)
write_basic_package_version_file(warpoolConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT warpool NAMESPACE warpool:: FILE warpoolConfig.cmake DESTINATION ${package_folder})
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/warpoolConfigVersion.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH pc_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
file(RELATIVE_PATH prefix_to_include ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(warpool.pc.in warpool.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/warpool.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
