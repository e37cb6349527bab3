#include "emulator/model/profile.h"

#include "emulator/model/estimate.h"

wp_counters wp_profile_total(const wp_profile *profile) {
  wp_counters total = {0};
  for (int64_t core = 0; core < profile->launch.device.cores; core++)
    wp_counters_add(&total, &profile->cores[core], 1);
  return total;
}

static void write_integers(const wp_launch_facts *launch, const wp_counters *counters, wp_writer *out) {
  for (int i = 0; i < WP_COUNTER_COUNT; i++) out->integer(out, wp_counter_names[i], counters->of[i]);
  out->integer(out, "ub_high_water_bytes", counters->of[WP_STEPS] ? launch->ub_bytes : 0);
}

static void write_ratio(wp_writer *out, const char *key, double part, double whole) {
  out->real(out, key, whole > 0 ? part / whole : 0);
}

void wp_profile_write_counters(const wp_profile *profile, wp_writer *out) {
  const wp_launch_facts *launch = &profile->launch;
  wp_counters total = wp_profile_total(profile);
  double of[WP_COUNTER_COUNT];
  for (int i = 0; i < WP_COUNTER_COUNT; i++) of[i] = (double)total.of[i];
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
}

static void write_pipes(const wp_core_time *time, wp_writer *out) {
  for (int pipe = 0; pipe < WP_PIPE_COUNT; pipe++)
    out->real(out, wp_pipes[pipe].time_key, time->pipe_us[pipe]);
}

static void write_estimate(const wp_profile *profile, const wp_estimate *estimate, wp_writer *out) {
  const wp_demand demand = wp_demand_of(profile);
  const wp_time_range range = wp_time_range_of(&demand);
  out->begin_map(out, "estimate");
  wp_time_range_write(&range, out);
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

int64_t wp_profile_bytes(const wp_launch_facts *launch, wp_profile_options options) {
  enum { FIXED_ENTRIES = 128, BUFFER_ENTRIES = 5, CORE_ENTRIES = WP_COUNTER_COUNT + WP_PIPE_COUNT + 3 };
  int64_t entries = FIXED_ENTRIES + launch->buffer_count * BUFFER_ENTRIES;
  if (options.per_core) entries += launch->device.cores * CORE_ENTRIES;
  if (options.timeline) entries += wp_timeline_entries(launch);
  return entries * WP_ENTRY_BYTES;
}

void wp_profile_write(const wp_profile *profile, wp_profile_options options, wp_writer *out) {
  wp_estimate estimate = wp_estimate_of(profile);
  out->boolean(out, "exact", profile->exact);
  write_estimate(profile, &estimate, out);
  out->begin_map(out, "counters");
  wp_profile_write_counters(profile, out);
  out->end(out);
  write_ub_map(&profile->launch, out);
  if (options.per_core) write_cores(profile, &estimate, out);
  if (options.timeline) wp_timeline_write(profile, &estimate, out);
}
