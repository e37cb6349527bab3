// A progress bar, drawn only on a terminal.
#pragma once

#include <stdio.h>

typedef struct {
  FILE *out;
  size_t done_before, done, total;
  double started_s, drawn_s;
} wp_progress;

wp_progress wp_progress_start(FILE *out, size_t done, size_t total);
void wp_progress_step(wp_progress *progress);
void wp_progress_end(const wp_progress *progress);  // erases it
