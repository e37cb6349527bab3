# What is installed beside the programs and the library, and the Debian package of it all.
# Debian wants manual pages and the changelog compressed, without a name or a time.
function(install_compressed source name folder)
  add_custom_command(OUTPUT ${name}.gz DEPENDS ${source} COMMAND gzip -9 --no-name < ${source} > ${name}.gz VERBATIM)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.gz DESTINATION ${folder})
endfunction()

foreach(program warpool warpoold)
  add_custom_command(OUTPUT ${program}.1 DEPENDS ${program} ${program}.1.in manual.sh VERBATIM
                     COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/manual.sh $<TARGET_FILE:${program}> ${program}.1)
  install_compressed(${program}.1 ${program}.1 ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME ${program})
endforeach()
install_compressed(${PROJECT_SOURCE_DIR}/CHANGELOG.md changelog ${CMAKE_INSTALL_DOCDIR})
add_custom_target(manuals ALL DEPENDS warpool.1.gz warpoold.1.gz changelog.gz)

install(FILES warpoold.service DESTINATION lib/systemd/system)
install(FILES ../README.md TYPE DOC)
install(DIRECTORY ../docs ../examples TYPE DOC PATTERN __pycache__ EXCLUDE)
# For reading; the library has its own copy.
install(DIRECTORY ../emulator/compiler/include DESTINATION ${CMAKE_INSTALL_DATADIR}/warpool)
install(FILES haproxy.cfg DESTINATION ${CMAKE_INSTALL_DOCDIR}/packaging)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The warpool maintainers")
set(CPACK_PACKAGE_DESCRIPTION "The warpoold daemon, the warpool command, and libwarpool with its header.")
set(CPACK_STRIP_FILES ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
                                                WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "clang (>= 1:14)")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "bash-completion, haproxy")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_SOURCE_DIR}/triggers)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
include(CPack)
