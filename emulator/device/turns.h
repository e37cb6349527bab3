// Loops whose turns are alike: they execute the same instructions, and differ only in addresses and data.
//
//   for (wp_turns row = wp_alike(core, rows); wp_next(&row);) copy_row(row.turn);
//
// A run takes every turn. A profile takes the first, which it counts for all but the last, and then the last,
// which may be shorter and reaches furthest. No loop may be left by `break` or `return`. All end at a fault.
#pragma once

#include "emulator/device/monitor.h"

typedef struct {
  int64_t turn;
  int64_t count, period;
  wp_monitor *monitor;
  int64_t outer_weight;
} wp_turns;

// For turns that are alike only if they are a multiple of `period` apart.
static inline wp_turns wp_alike_every(wp_core *core, int64_t count, int64_t period) {
  return (wp_turns){-1, count, period, core->monitor, core->monitor ? core->monitor->weight : 1};
}

static inline wp_turns wp_alike(wp_core *core, int64_t count) { return wp_alike_every(core, count, 1); }

static inline bool wp_next(wp_turns *loop) {
  wp_monitor *monitor = loop->monitor;
  loop->turn++;
  if (monitor && wp_monitor_faulted(monitor)) loop->turn = loop->count;
  if (monitor && !monitor->has_data) {
    const int64_t last = loop->count - 1;
    if (loop->turn == loop->period) loop->turn = wp_max(loop->turn, last);
    monitor->weight =
        loop->outer_weight * (loop->turn < last ? wp_ceil_div(last - loop->turn, loop->period) : 1);
  }
  return loop->turn < loop->count;
}

static inline bool wp_has_faulted(const wp_core *core) {
  return core->monitor && wp_monitor_faulted(core->monitor);
}

// False in a profile and after a fault, where what a kernel reads means nothing.
static inline bool wp_has_data(const wp_core *core) {
  return !core->monitor || (core->monitor->has_data && !wp_monitor_faulted(core->monitor));
}

// Code that only some data reaches is checked but not counted, so that counters follow from the plan alone.
static inline int64_t wp_begin_uncounted(wp_core *core) {
  if (!core->monitor) return 0;
  const int64_t weight = core->monitor->weight;
  core->monitor->weight = 0;
  return weight;
}

static inline void wp_end_uncounted(wp_core *core, int64_t weight) {
  if (core->monitor) core->monitor->weight = weight;
}
