# Compiled once, for the shared library and for the command line, which then needs no library path.
add_library(wp_client OBJECT auth.c buffer.c call.c chunks.c client.c constants.c copy.c dial.c failure.c forecast.c
                             json.c job_source.c kernel.c kernel_cache.c mapping.c outbox.c payloads.c reply.c request.c
                             sources.c splicer.c transport.c)
target_link_libraries(wp_client PUBLIC wp_protocol wp_compiler PkgConfig::JANSSON PRIVATE PkgConfig::XXHASH)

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
