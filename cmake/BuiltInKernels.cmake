# Compiles the built-in SIMT kernels with warpool's own compiler, which runs clang.
find_program(WARPOOL_CLANG clang DOC "The clang that compiles the built-in SIMT kernels")
if(NOT WARPOOL_CLANG)
  message(FATAL_ERROR "warpool needs clang 14 or later to compile its SIMT kernels. Install the package clang, or "
                      "name one with -DWARPOOL_CLANG=PATH.")
endif()

if(CMAKE_CROSSCOMPILING)
  # The tool runs during the build, so clang builds it for this machine.
  set(embed_kernel ${CMAKE_CURRENT_BINARY_DIR}/embed_kernel)
  set(tool_sources ${CMAKE_CURRENT_SOURCE_DIR}/compiler/tool/embed_kernel.c)
  foreach(library wp_base wp_compiler)
    get_target_property(folder ${library} SOURCE_DIR)
    get_target_property(names ${library} SOURCES)
    foreach(name ${names})
      cmake_path(ABSOLUTE_PATH name BASE_DIRECTORY ${folder})
      list(APPEND tool_sources ${name})
    endforeach()
  endforeach()
  add_custom_command(OUTPUT ${embed_kernel} DEPENDS wp_compiler compiler/tool/embed_kernel.c VERBATIM
                     COMMAND ${WARPOOL_CLANG} -w -D_GNU_SOURCE -fno-strict-aliasing -I${PROJECT_SOURCE_DIR}
                             ${tool_sources} -lm -o ${embed_kernel})
else()
  set(embed_kernel embed_kernel)
  add_executable(embed_kernel compiler/tool/embed_kernel.c)
  target_link_libraries(embed_kernel PRIVATE wp_compiler)
  set_target_properties(embed_kernel PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endif()

# add_built_in_kernel(FOLDER/NAME.asc [INDICES]): defines the table wp_NAME_builds, with a row for each type of
# values and, with INDICES, of indices. The packages carry the file, and the headers beside it that it may include.
function(add_built_in_kernel path)
  cmake_path(GET path STEM name)
  cmake_path(GET path FILENAME file)
  cmake_path(GET path PARENT_PATH folder)
  file(GLOB headers CONFIGURE_DEPENDS ${folder}/*.asc.h)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${name}_builds.c)
  # From the file's own folder, so that faults name no folder of the build machine.
  add_custom_command(OUTPUT ${output} DEPENDS ${embed_kernel} ${path} ${headers} VERBATIM
                     WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${folder}
                     COMMAND ${embed_kernel} ${WARPOOL_CLANG} ${file} wp_${name}_builds ${output} ${ARGN})
  target_sources(wp_emulator PRIVATE ${output})
  install(FILES ${path} ${headers} DESTINATION ${CMAKE_INSTALL_DATADIR}/warpool/kernels)
  install(FILES ${path} ${headers} DESTINATION warpool/kernels COMPONENT python EXCLUDE_FROM_ALL)
endfunction()
