// From a SIMT kernel's source file to bytecode. It runs clang, and needs no device.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Each list ends with NULL, and may itself be NULL.
typedef struct {
  const char *path;
  const char *entry;  // with any template arguments; NULL if the file has only one
  const char *const *include_dirs;
  const char *const *defines;  // NAME or NAME=VALUE
  const char *const *clang;    // the words of its command; NULL for $WARPOOL_CLANG, or else the one on PATH
} wp_compile_options;

typedef struct {
  void *bytes;
  size_t size;
} wp_program_bytes;

typedef struct {
  wp_program_bytes fast, checked;  // the second also traps on signed overflow
  char **files;                    // the user's own that were read, up to a NULL
  char *diagnostics;  // after a failure: clang's words, or the compiler's; NULL if memory ran out
} wp_compiled;

// `compiled` needs releasing whatever happens.
bool wp_compile(const wp_compile_options *options, wp_compiled *compiled);
void wp_compiled_release(wp_compiled *compiled);
