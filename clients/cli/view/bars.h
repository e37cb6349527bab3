// Bar charts that fit the terminal.
#pragma once

#include <stdio.h>

typedef struct {
  char label[40], figure[56];
  double from, to;  // the filled part, as fractions of the whole
} wp_bar;

void wp_print_bars(FILE *out, const wp_bar *bars, int count);
