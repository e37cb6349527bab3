// Carries clang's messages from the rewritten program back to the user's files.
#pragma once

#include "emulator/compiler/front/outline.h"

// `text` is what wp_source_print wrote, and then the generated entry, which counts as part of `entry_token`.
typedef struct {
  wp_source *source;
  const char *path, *text;
  size_t entry_offset;
  int entry_token;
} wp_written_program;

// Copies the messages, each with the user's file, line and column and that line's text. Whether an error
// lay in the generated entry.
bool wp_translate_diagnostics(const wp_written_program *program, const char *messages, FILE *out);

// Calls wp_set_aside for each error. Whether that changed the program.
bool wp_set_errors_aside(const wp_written_program *program, const char *messages, wp_outline *outline);

// Likewise for wp_widen_conditional.
bool wp_mend_conditionals(const wp_written_program *program, const char *messages);
