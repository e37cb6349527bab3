// The estimate laid out in time: each core's steps, taken as equal, pass through its pipes at an even pace.
#include <math.h>

#include "emulator/model/estimate.h"

enum { MOST_STEPS = 8192, MOST_STEPS_PER_CORE = 64, EVENT_ENTRIES = 5 };

static void write_event(int64_t core, const char *pipe, double start_us, double duration_us, int64_t steps,
                        wp_writer *out) {
  out->begin_map(out, NULL);
  out->integer(out, "core", core);
  out->text(out, "pipe", pipe);
  out->real(out, "start_us", start_us);
  out->real(out, "duration_us", duration_us);
  out->integer(out, "steps", steps);
  out->end(out);
}

// Steps past the first `shown` become one event.
static void write_core(int64_t core, int64_t steps, int64_t shown, const wp_core_time *time, double start_us,
                       wp_writer *out) {
  double step_us = 0;
  for (int pipe = 0; pipe < WP_PIPE_COUNT; pipe++) step_us += time->pipe_us[pipe] / (double)steps;
  double period_us = fmax(time->time_us - step_us, 0) / (double)wp_max(steps - 1, 1);
  for (int pipe = 0; pipe < WP_PIPE_COUNT; pipe++) {
    double busy_us = time->pipe_us[pipe] / (double)steps;
    if (steps > 1) busy_us = fmin(busy_us, period_us);
    for (int64_t step = 0; busy_us > 0 && step < wp_min(steps, shown + 1); step++) {
      int64_t count = step < shown ? 1 : steps - shown;
      write_event(core, wp_pipes[pipe].name, start_us + (double)step * period_us,
                  (double)(count - 1) * period_us + busy_us, count, out);
    }
    start_us += busy_us;
  }
}

static int64_t busy_cores(const wp_launch_facts *launch) {
  return wp_min(launch->device.cores, launch->blocks);
}

static int64_t steps_shown(const wp_launch_facts *launch) {
  return wp_min(MOST_STEPS / wp_max(busy_cores(launch), 1), MOST_STEPS_PER_CORE);
}

int64_t wp_timeline_entries(const wp_launch_facts *launch) {
  return busy_cores(launch) * (1 + WP_PIPE_COUNT * (steps_shown(launch) + 1)) * EVENT_ENTRIES;
}

void wp_timeline_write(const wp_profile *profile, const wp_estimate *estimate, wp_writer *out) {
  out->begin_list(out, "timeline");
  for (int64_t core = 0; core < busy_cores(&profile->launch); core++) {
    wp_core_time time = wp_estimate_core(profile, estimate, core);
    int64_t steps = profile->cores[core].of[WP_STEPS];
    write_event(core, "launch", 0, estimate->launch_us, 1, out);
    if (steps) write_core(core, steps, steps_shown(&profile->launch), &time, estimate->launch_us, out);
  }
  out->end(out);
}
