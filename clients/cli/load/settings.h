// What the flags of `warpool load` ask for, checked and with defaults applied.
#pragma once

#include "clients/cli/load/generator.h"
#include "emulator/base/error.h"

// How many arrivals the chips get where the flags do not say.
enum { WP_USUAL_ARRIVALS = 100000 };

typedef struct {
  wp_phase phase;  // without lanes and jobs
  int64_t warmup_ns;
  bool ramp;
  bool no_run;  // the arrivals go to estimated chips alone, and the thresholds judge those
  int chips;
  const char *returns;          // the `return` of each run
  double max_p99_us, min_rate;  // 0 if not asked for
  double max_errors;            // a count, or else a percentage
  bool errors_in_percent;
} wp_load_settings;

bool wp_load_settings_read(const json_t *options, wp_load_settings *settings, wp_error *error);
