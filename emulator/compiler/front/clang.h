// Runs clang, with bounds on its time and on what it writes.
#pragma once

#include <stdio.h>
#include <time.h>

#include "emulator/compiler/arena.h"

enum {
  WP_COMPILE_SECONDS = 60,  // for all of one compilation's runs
  WP_MAX_DIAGNOSTIC_BYTES = 64 << 10,
  WP_MAX_CLANG_RUNS = 2,  // at once
};

// What clang wrote, and a NUL.
typedef struct {
  char *text;
  size_t size;
} wp_clang_text;

typedef struct {
  wp_items arguments;
  size_t most_output_bytes;
  const char *output_name;  // for the message about that limit
  wp_clang_text output, errors;
  bool has_succeeded;
} wp_clang_run;

// `words` ends with NULL, and may itself be NULL.
void wp_add_words(wp_arena *arena, wp_items *list, const char *const *words);

typedef struct {
  wp_arena *arena;
  const char *const *command;  // as in wp_compile_options
  time_t deadline;             // on CLOCK_MONOTONIC; 0 until the first run
} wp_clang;

// Does the runs side by side. False if any could not end by itself, and then `problem` says why.
bool wp_clang_run_all(wp_clang *clang, wp_clang_run *runs, int count, FILE *problem);
void wp_clang_run_release(wp_clang_run *run);

// How to get a clang, for the end of a message.
extern const char wp_clang_advice[];
