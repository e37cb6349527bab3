#include "emulator/model/profile_report.h"

#include <math.h>

#include "emulator/model/estimate.h"

enum { MOST_STEPS = 8192, MOST_STEPS_PER_CORE = 64, EVENT_ENTRIES = 5 };  // of a timeline

static void write_integers(const wp_launch_facts *launch, const wp_counters *counters, wp_writer *out) {
  for (int i = 0; i < WP_COUNTER_COUNT; i++) out->integer(out, wp_counter_names[i], counters->of[i]);
  out->integer(out, "ub_high_water_bytes", counters->of[WP_STEPS] ? launch->ub_bytes : 0);
}

static void write_ratio(wp_writer *out, const char *key, double part, double whole) {
  out->real(out, key, whole > 0 ? part / whole : 0);
}

static void write_counters(const wp_profile *profile, wp_writer *out) {
  const wp_launch_facts *launch = &profile->launch;
  wp_counters total = wp_profile_total(profile);
  double of[WP_COUNTER_COUNT];
  for (int i = 0; i < WP_COUNTER_COUNT; i++) of[i] = (double)total.of[i];
  out->begin_map(out, "counters");
  write_integers(launch, &total, out);
  write_ratio(out, "reread_factor", of[WP_GM_READ_BYTES], (double)launch->input_bytes);
  write_ratio(out, "lane_occupancy", of[WP_VECTOR_ACTIVE_LANES] + of[WP_WARP_ACTIVE_LANES],
              of[WP_VECTOR_LANES] + of[WP_WARP_INSTRUCTIONS] * WP_WARP_LANES);
  write_ratio(out, "divergence", of[WP_DIVERGENT_INSTRUCTIONS], of[WP_WARP_INSTRUCTIONS]);
  write_ratio(out, "sectors_per_access", of[WP_WARP_SECTORS], of[WP_WARP_ACCESSES]);
  int64_t most_bytes = 0;
  for (int64_t core = 0; core < launch->device.cores; core++) {
    const int64_t *own = profile->cores[core].of;
    most_bytes = wp_max(most_bytes, wp_add_sat(own[WP_GM_READ_BYTES], own[WP_GM_WRITE_BYTES]));
  }
  write_ratio(out, "load_imbalance", (double)most_bytes * (double)launch->device.cores,
              of[WP_GM_READ_BYTES] + of[WP_GM_WRITE_BYTES]);
  out->end(out);
}

static void write_pipes(const wp_core_time *time, wp_writer *out) {
  for (int pipe = 0; pipe < WP_PIPE_COUNT; pipe++)
    out->real(out, wp_pipes[pipe].time_key, time->pipe_us[pipe]);
}

static void write_estimate(const wp_profile *profile, const wp_estimate *estimate, wp_writer *out) {
  const wp_demand demand = wp_demand_of(profile);
  out->begin_map(out, "estimate");
  wp_time_range_write(wp_time_range_of(&demand), out);
  out->text(out, "bound", estimate->bound);
  out->real(out, "launch_us", estimate->launch_us);
  out->real(out, "memory_us", estimate->memory.read_us + estimate->memory.write_us);
  out->integer(out, "slowest_core", estimate->slowest_core);
  write_pipes(&estimate->slowest, out);
  out->text(out, "note", WP_ESTIMATE_NOTE);
  out->end(out);
}

static void write_cores(const wp_profile *profile, const wp_estimate *estimate, wp_writer *out) {
  out->begin_list(out, "per_core");
  for (int64_t core = 0; core < profile->launch.device.cores; core++) {
    wp_core_time time = wp_estimate_core(profile, estimate, core);
    out->begin_map(out, NULL);
    out->integer(out, "core", core);
    write_integers(&profile->launch, &profile->cores[core], out);
    out->real(out, "time_us", time.time_us);
    write_pipes(&time, out);
    out->end(out);
  }
  out->end(out);
}

static void write_ub_map(const wp_launch_facts *launch, wp_writer *out) {
  out->begin_list(out, "ub_map");
  for (const wp_ub_buffer *buffer = launch->buffers; buffer < launch->buffers + launch->buffer_count;
       buffer++) {
    out->begin_map(out, NULL);
    out->text(out, "name", buffer->name);
    out->integer(out, "offset", buffer->offset);
    out->integer(out, "bytes", buffer->bytes);
    out->end(out);
  }
  out->end(out);
}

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
static void write_steps(int64_t core, int64_t steps, int64_t shown, const wp_core_time *time, double start_us,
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

static int64_t timeline_entries(const wp_launch_facts *launch) {
  return busy_cores(launch) * (1 + WP_PIPE_COUNT * (steps_shown(launch) + 1)) * EVENT_ENTRIES;
}

// The estimate laid out in time: each core's steps, taken as equal, pass through its pipes at an even pace.
static void write_timeline(const wp_profile *profile, const wp_estimate *estimate, wp_writer *out) {
  out->begin_list(out, "timeline");
  for (int64_t core = 0; core < busy_cores(&profile->launch); core++) {
    wp_core_time time = wp_estimate_core(profile, estimate, core);
    int64_t steps = profile->cores[core].of[WP_STEPS];
    write_event(core, "launch", 0, estimate->launch_us, 1, out);
    if (steps) write_steps(core, steps, steps_shown(&profile->launch), &time, estimate->launch_us, out);
  }
  out->end(out);
}

int64_t wp_profile_bytes(const wp_launch_facts *launch, wp_profile_options options) {
  enum { FIXED_ENTRIES = 128, CORE_ENTRIES = WP_COUNTER_COUNT + WP_PIPE_COUNT + 3 };
  int64_t entries = FIXED_ENTRIES + launch->buffer_count * WP_BUFFER_ENTRIES;
  if (options.per_core) entries += launch->device.cores * CORE_ENTRIES;
  if (options.timeline) entries += timeline_entries(launch);
  return entries * WP_ENTRY_BYTES;
}

void wp_profile_write(const wp_profile *profile, wp_profile_options options, wp_writer *out) {
  wp_estimate estimate = wp_estimate_of(profile);
  out->boolean(out, "exact", profile->exact);
  write_estimate(profile, &estimate, out);
  write_counters(profile, out);
  write_ub_map(&profile->launch, out);
  if (options.per_core) write_cores(profile, &estimate, out);
  if (options.timeline) write_timeline(profile, &estimate, out);
}
