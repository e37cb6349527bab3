#include "clients/cli/load/ramp.h"

#include <math.h>

enum { STEPS_TO_CAPACITY = 5, MOST_STEPS = 24, MOST_HALVINGS = 6 };
static const double close_enough = 1.05;

wp_ramp wp_ramp_start(double capacity) {
  double stride = capacity / STEPS_TO_CAPACITY;
  return (wp_ramp){.rate = stride, .stride = stride};
}

void wp_ramp_advance(wp_ramp *ramp, bool passed) {
  if (passed) {
    ramp->passing = ramp->rate;
  } else {
    ramp->failing = ramp->rate;
  }
  if (ramp->failing == 0) {
    ramp->steps++;
    double next = ramp->rate + fmax(ramp->stride, ramp->rate / STEPS_TO_CAPACITY);
    ramp->rate = ramp->steps < MOST_STEPS ? next : 0;
  } else {
    bool done = ramp->failing <= ramp->passing * close_enough || ramp->halvings == MOST_HALVINGS;
    ramp->halvings++;
    ramp->rate = done ? 0 : (ramp->passing + ramp->failing) / 2;
  }
}
