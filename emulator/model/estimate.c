// docs/estimate.md explains the model.
#include "emulator/model/estimate.h"

#include <math.h>
#include <string.h>

// What all cores of a launch share.
typedef struct {
  const wp_launch_facts *launch;
  const wp_l2_traffic *traffic;
  const wp_timing *timing;
  wp_memory_time memory;
} conditions;

static wp_core_demand core_demand_of(const wp_profile *profile, int64_t core) {
  const wp_launch_facts *launch = &profile->launch;
  const int64_t blocks = wp_ceil_div(wp_max(launch->blocks - core, 0), launch->device.cores);
  wp_core_demand demand = {.blocks = (double)blocks};
  for (int i = 0; i < WP_COUNTER_COUNT; i++) demand.of[i] = (double)profile->cores[core].of[i];
  return demand;
}

static wp_l2_traffic traffic_of(const wp_profile *profile) {
  wp_l2_traffic traffic = {0};
  for (int64_t core = 0; core < profile->launch.device.cores; core++) {
    const int64_t *of = profile->cores[core].of;
    traffic.read += (double)of[WP_L2_READ_BYTES];
    traffic.written += (double)of[WP_L2_WRITE_BYTES];
    traffic.stored += (double)of[WP_GM_WRITE_BYTES];
    traffic.most_read = fmax(traffic.most_read, (double)of[WP_L2_READ_BYTES]);
    traffic.most_written = fmax(traffic.most_written, (double)of[WP_L2_WRITE_BYTES]);
  }
  return traffic;
}

// Our kernels widen indices as they store them, and count that. The chip's cast is a kernel of its own, to
// which they pass through L2.
static double time_cast(const wp_launch_facts *launch, const double *chip) {
  if (launch->cast_bytes == 0) return 0;
  return chip[WP_LAUNCH_US] + (double)launch->device.cores * chip[WP_LAUNCH_BLOCK_US] +
         2 * (double)launch->cast_bytes / chip[WP_L2_BYTES_PER_US];
}

static double time_launch(const wp_launch_facts *launch, const wp_timing *timing) {
  const double *chip = timing->of;
  const bool is_mixed = launch->kind == WP_LAUNCH_MIXED;
  return chip[is_mixed ? WP_MIXED_LAUNCH_US : WP_LAUNCH_US] +
         (double)launch->blocks * chip[is_mixed ? WP_MIXED_BLOCK_US : WP_LAUNCH_BLOCK_US] +
         (double)launch->barriers * chip[WP_BARRIER_US] + time_cast(launch, chip);
}

// Each input byte comes from HBM once and from L2 after that. Writes stay in L2 as far as it has room.
static conditions conditions_of(const wp_launch_facts *launch, const wp_l2_traffic *traffic,
                                const wp_timing *timing) {
  const double *chip = timing->of;
  const double first_read = fmin(traffic->read, (double)launch->input_bytes);
  const double evicted =
      traffic->stored * fmax(1 - chip[WP_L2_BYTES] / fmax(first_read + traffic->stored, 1), 0);
  const double fetch_us = first_read / chip[WP_HBM_BYTES_PER_US];
  const double write_back_us = evicted / chip[WP_WRITE_BACK_BYTES_PER_US];
  wp_memory_time memory = {fetch_us + (traffic->read - first_read) / chip[WP_L2_BYTES_PER_US],
                           write_back_us + (traffic->written - evicted) / chip[WP_L2_BYTES_PER_US]};
  memory.bound = 2 * (fetch_us + write_back_us) >= memory.read_us + memory.write_us ? "hbm" : "l2";
  return (conditions){launch, traffic, timing, memory};
}

static double sum_of(const double pipe_us[WP_PIPE_COUNT]) {
  double sum = 0;
  for (int pipe = 0; pipe < WP_PIPE_COUNT; pipe++) sum += pipe_us[pipe];
  return sum;
}

static wp_pipe busiest_of(const double pipe_us[WP_PIPE_COUNT]) {
  wp_pipe busiest = 0;
  for (wp_pipe pipe = 1; pipe < WP_PIPE_COUNT; pipe++) {
    if (pipe_us[pipe] > pipe_us[busiest]) busiest = pipe;
  }
  return busiest;
}

// A transfer that nothing overlaps costs its latency too.
static double combine_pipes(const conditions *given, const double *count,
                            const double pipe_us[WP_PIPE_COUNT]) {
  const double *chip = given->timing->of;
  if (given->launch->overlap == WP_ALL_AT_ONCE) return pipe_us[busiest_of(pipe_us)];
  const double latency_us = chip[WP_DMA_LATENCY] / chip[WP_MHZ];
  const double loads_us = pipe_us[WP_PIPE_LOAD] + count[WP_DMA_LOADS] * latency_us;
  const double rest_us = sum_of(pipe_us) - pipe_us[WP_PIPE_LOAD] + count[WP_DMA_STORES] * latency_us;
  if (given->launch->overlap == WP_IN_TURN) return loads_us + rest_us;
  const double transposes = count[WP_VECTOR_TRANSPOSES] + 2 * count[WP_UB_TRANSPOSE_REPEATS];
  return fmax(loads_us + transposes * chip[WP_TRANSPOSE_CYCLES] / chip[WP_MHZ], rest_us);
}

static wp_core_time time_core(const conditions *given, const wp_core_demand *core) {
  const double *count = core->of;
  const double *chip = given->timing->of;
  wp_core_time time = {.bound = "launch"};
  if (count[WP_STEPS] == 0) return time;
  const double cold_share = fmin((double)given->launch->input_bytes / fmax(given->traffic->read, 1), 1);
  wp_time_pipes(core, given->timing, cold_share, time.pipe_us);
  time.bound = wp_pipes[busiest_of(time.pipe_us)].name;
  double steady = combine_pipes(given, count, time.pipe_us);

  // The core that moves the most waits for all of the chip's traffic, and the others in proportion.
  const double read_us = given->memory.read_us * count[WP_L2_READ_BYTES] / fmax(given->traffic->most_read, 1);
  const double write_us =
      given->memory.write_us * count[WP_L2_WRITE_BYTES] / fmax(given->traffic->most_written, 1);
  const double transfers = count[WP_DMA_LOADS] + count[WP_DMA_STORES];
  if (read_us + write_us > steady) time.bound = given->memory.bound;
  steady = fmax(steady, read_us + write_us);
  if (transfers > 0) {
    time.pipe_us[WP_PIPE_LOAD] = fmax(time.pipe_us[WP_PIPE_LOAD], read_us);
    time.pipe_us[WP_PIPE_STORE] = fmax(time.pipe_us[WP_PIPE_STORE], write_us);
  } else {
    time.pipe_us[WP_PIPE_SIMT] = fmax(time.pipe_us[WP_PIPE_SIMT], read_us + write_us);
  }

  // Each block fills and drains the pipes once: one of its steps overlaps with nothing.
  const double serial =
      sum_of(time.pipe_us) + fmin(transfers, 2 * count[WP_STEPS]) * chip[WP_DMA_LATENCY] / chip[WP_MHZ];
  const double serial_share = fmin(core->blocks / count[WP_STEPS], 1);
  time.time_us = (1 - serial_share) * steady + serial_share * fmax(serial, steady);
  return time;
}

// Neighbours often do the same.
static int64_t find_slowest(const wp_profile *profile, const conditions *given, wp_core_time *slowest) {
  const wp_launch_facts *launch = &profile->launch;
  int64_t found = 0;
  for (int64_t core = 0; core < wp_min(launch->device.cores, launch->blocks); core++) {
    if (core > 0 && memcmp(&profile->cores[core], &profile->cores[core - 1], sizeof(wp_counters)) == 0)
      continue;
    const wp_core_demand demand = core_demand_of(profile, core);
    const wp_core_time time = time_core(given, &demand);
    if (core > 0 && time.time_us <= slowest->time_us) continue;
    *slowest = time;
    found = core;
  }
  return found;
}

wp_estimate wp_estimate_of(const wp_profile *profile) {
  const wp_launch_facts *launch = &profile->launch;
  const wp_scenario usual = {0};
  wp_estimate estimate = {
      .bound = "none", .traffic = traffic_of(profile), .timing = wp_timing_in(&launch->device, &usual)};
  if (launch->blocks == 0) return estimate;
  const conditions given = conditions_of(launch, &estimate.traffic, &estimate.timing);
  estimate.launch_us = time_launch(launch, &estimate.timing);
  estimate.memory = given.memory;
  estimate.slowest_core = find_slowest(profile, &given, &estimate.slowest);
  estimate.time_us = estimate.launch_us + estimate.slowest.time_us;
  estimate.bound = estimate.launch_us > estimate.slowest.time_us ? "launch" : estimate.slowest.bound;
  return estimate;
}

wp_core_time wp_estimate_core(const wp_profile *profile, const wp_estimate *estimate, int64_t core) {
  const wp_core_demand demand = core_demand_of(profile, core);
  return time_core(&(conditions){&profile->launch, &estimate->traffic, &estimate->timing, estimate->memory},
                   &demand);
}

wp_demand wp_demand_of(const wp_profile *profile) {
  wp_demand demand = {profile->launch, traffic_of(profile)};
  demand.launch.buffers = NULL;
  demand.launch.buffer_count = 0;
  bool is_kept[WP_MAX_CORES] = {0};
  for (int slow = 0; slow < WP_KEPT_CORES && profile->launch.blocks > 0; slow++) {
    const wp_scenario scenario = slow < WP_PARTS ? wp_scenario_slowing(slow) : (wp_scenario){0};
    const wp_timing timing = wp_timing_in(&demand.launch.device, &scenario);
    const conditions given = conditions_of(&demand.launch, &demand.traffic, &timing);
    wp_core_time unused;
    const int64_t core = find_slowest(profile, &given, &unused);
    if (is_kept[core]) continue;
    is_kept[core] = true;
    demand.cores[demand.core_count++] = core_demand_of(profile, core);
  }
  return demand;
}

double wp_time_with(const wp_demand *demand, const wp_timing *timing) {
  if (demand->launch.blocks == 0) return 0;
  const conditions given = conditions_of(&demand->launch, &demand->traffic, timing);
  double slowest_us = 0;
  for (int i = 0; i < demand->core_count; i++)
    slowest_us = fmax(slowest_us, time_core(&given, &demand->cores[i]).time_us);
  return time_launch(&demand->launch, timing) + slowest_us;
}

double wp_time_in(const wp_demand *demand, const wp_scenario *scenario) {
  const wp_timing timing = wp_timing_in(&demand->launch.device, scenario);
  return wp_time_with(demand, &timing);
}

wp_time_range wp_time_range_of(const wp_demand *demand) {
  const wp_scenario favourable = wp_scenario_at(-1);
  const wp_scenario unfavourable = wp_scenario_at(1);
  return (wp_time_range){wp_usual_time(demand), wp_time_in(demand, &favourable),
                         wp_time_in(demand, &unfavourable)};
}

void wp_time_range_write(wp_time_range range, wp_writer *out) {
  out->real(out, "time_us", range.time_us);
  out->real(out, "low_us", range.low_us);
  out->real(out, "high_us", range.high_us);
}
