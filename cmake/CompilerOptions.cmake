option(WARPOOL_WERROR "Treat warnings as errors" OFF)
set(WARPOOL_SANITIZE "" CACHE STRING "Sanitizers to build with, as -fsanitize takes them")

# Older compilers fail deep in the vector code, with errors that do not say why.
set(oldest_GNU 12)
set(oldest_Clang 14)
if(CMAKE_C_COMPILER_VERSION VERSION_LESS "${oldest_${CMAKE_C_COMPILER_ID}}")
  message(FATAL_ERROR "warpool needs GCC ${oldest_GNU} or Clang ${oldest_Clang} or later, and ${CMAKE_C_COMPILER} is "
                      "version ${CMAKE_C_COMPILER_VERSION}. Install a later one, name it as in CC=gcc-${oldest_GNU}, "
                      "and configure an empty build folder.")
endif()

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 17)
set(CMAKE_C_EXTENSIONS ON)
# No NDEBUG: every check survives a release build.
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

include_directories(${PROJECT_SOURCE_DIR})
add_compile_definitions(_GNU_SOURCE WP_VERSION="${PROJECT_VERSION}")
# A fused multiply-add would round differently from one host to the next.
add_compile_options(-ffp-contract=off)
# Device memory and tiling data are bytes that are read under several types.
add_compile_options(-fno-strict-aliasing)
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wformat=2 -Wvla -Wno-missing-field-initializers)
if(WARPOOL_WERROR)
  add_compile_options(-Werror)
endif()
if(WARPOOL_SANITIZE)
  add_compile_definitions(WP_SANITIZED)
  add_compile_options(-fsanitize=${WARPOOL_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  # An instrumented loop cannot be vectorised, and need not be.
  add_compile_options($<$<C_COMPILER_ID:Clang>:-Wno-pass-failed>)
  add_link_options(-fsanitize=${WARPOOL_SANITIZE})
endif()
