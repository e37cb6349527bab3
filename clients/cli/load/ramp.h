// The search for the highest rate that passes: up in even steps to draw the curve, then by halves.
#pragma once

#include <stdbool.h>

typedef struct {
  double rate;     // to try next; 0 once the search is over
  double passing;  // the highest rate that passed, or 0
  double failing;  // the lowest that failed, or 0
  double stride;
  int steps, halvings;
} wp_ramp;

// `capacity` is a guess at the most that the daemon can do.
wp_ramp wp_ramp_start(double capacity);

// Takes the outcome at `rate`, and chooses the next one.
void wp_ramp_advance(wp_ramp *ramp, bool passed);
