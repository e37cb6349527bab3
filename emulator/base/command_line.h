// A program's arguments, read word by word. Values reach the caller exactly as typed, options may follow
// other arguments whatever the environment says, and no abbreviation is taken; popt and getopt each break one
// of these.
#pragma once

#include <stdio.h>

#include "emulator/base/error.h"

typedef struct {
  const char *name;         // without its dashes
  const char *placeholder;  // NULL if it takes no value
  const char *help;
  bool may_attach;  // although it has no placeholder, it takes "--name=VALUE"
} wp_option;

typedef struct {
  const wp_option *options;
  int option_count;
  const char *const *words;  // those still unread, up to NULL
  bool past_options;         // after "--"
} wp_command_line;

// An option of one letter is written as a compiler's: "-I DIR" or "-IDIR".
static inline const char *wp_option_dashes(const char *name) { return name[1] ? "--" : "-"; }

// What a word is, where it is not the option of some row.
enum { WP_LINE_END = -1, WP_OPERAND = -2, WP_UNKNOWN_OPTION = -3, WP_MISUSED_OPTION = -4 };

// Reads "--name", "--name VALUE", "--name=VALUE", "-h" for "--help", or an operand. Returns the option's row
// with its value or NULL in `text`, or else one of the above with the word there. The last two set `error`.
int wp_command_line_next(wp_command_line *line, const char **text, wp_error *error);

void wp_command_line_print_options(const wp_command_line *line, FILE *out);
