#include "emulator/chips/timing.h"

#include <math.h>

#include "emulator/chips/chip.h"

#define LEAST_RATE 1e-6
#define MOST_VALUE 1e15

// More of these means less time.
static const bool speeds_up[WP_CONSTANT_COUNT] = {[WP_MHZ] = true,
                                                  [WP_HBM_BYTES_PER_US] = true,
                                                  [WP_WRITE_BACK_BYTES_PER_US] = true,
                                                  [WP_L2_BYTES_PER_US] = true,
                                                  [WP_L2_BYTES] = true,
                                                  [WP_DMA_BYTES_PER_CYCLE] = true,
                                                  [WP_GATHER_OVERLAP_CYCLES] = true,
                                                  [WP_WARP_SCHEDULERS] = true};

wp_part wp_part_of(wp_constant constant) {
  static const wp_constant first_of[WP_PARTS] = {WP_MHZ,
                                                 WP_LAUNCH_US,
                                                 WP_HBM_BYTES_PER_US,
                                                 WP_STEP_CYCLES,
                                                 WP_DMA_ISSUE_CYCLES,
                                                 WP_FUNCTION_CYCLES,
                                                 WP_WARP_SCHEDULERS};
  wp_part part = WP_PARTS - 1;
  while (constant < first_of[part]) part--;
  return part;
}

static wp_constant_range certain(wp_evidence evidence, double value) {
  return (wp_constant_range){evidence, value, value, value};
}

static wp_constant_range chip_range(const wp_chip *chip, wp_constant constant) {
  if (constant == WP_MHZ) return certain(WP_PUBLISHED, chip->mhz);
  if (constant == WP_L2_BYTES) return certain(WP_PUBLISHED, chip->l2_bytes);
  return chip->timing[constant];
}

wp_constant_range wp_range_of(const wp_device *device, wp_constant constant) {
  const wp_real *given = &device->constants.of[constant];
  const wp_interval *ends = &device->constants.ranges.of[constant];
  wp_constant_range range =
      given->given ? certain(WP_FITTED, given->value) : chip_range(device->chip, constant);
  if (ends->high > 0) {
    range.low = fmin(ends->low, range.value);
    range.high = fmax(ends->high, range.value);
  }
  return range;
}

wp_timing wp_timing_in(const wp_device *device, const wp_scenario *scenario) {
  wp_timing timing;
  for (int i = 0; i < WP_CONSTANT_COUNT; i++) {
    const wp_constant_range range = wp_range_of(device, i);
    const double upward = speeds_up[i] ? -scenario->of[i] : scenario->of[i];
    timing.of[i] = range.value + upward * (upward > 0 ? range.high - range.value : range.value - range.low);
  }
  return timing;
}

wp_scenario wp_scenario_at(double place) {
  wp_scenario scenario;
  for (int i = 0; i < WP_CONSTANT_COUNT; i++) scenario.of[i] = place;
  return scenario;
}

wp_scenario wp_scenario_slowing(wp_part part) {
  wp_scenario scenario;
  for (int i = 0; i < WP_CONSTANT_COUNT; i++) scenario.of[i] = wp_part_of(i) == part ? 1 : -1;
  return scenario;
}

// The estimate divides by rates.
wp_interval wp_constant_limits(wp_constant constant) {
  const bool is_rate = speeds_up[constant] && constant != WP_GATHER_OVERLAP_CYCLES;
  return (wp_interval){is_rate ? LEAST_RATE : 0, MOST_VALUE};
}

static bool check_value(const char *map, wp_constant constant, double value, wp_error *error) {
  const wp_interval limits = wp_constant_limits(constant);
  return (value >= limits.low && value <= limits.high) ||
         wp_fail(error, WP_INVALID_ARGUMENT, "%s.%s is %g; it must be from %g to %g", map,
                 wp_name_at(wp_constant_keys, (int)constant), value, limits.low, limits.high);
}

bool wp_constants_check(const wp_constants *constants, wp_error *error) {
  for (int i = 0; i < WP_CONSTANT_COUNT; i++) {
    const wp_interval *ends = &constants->ranges.of[i];
    if (constants->of[i].given && !check_value("constants", i, constants->of[i].value, error)) return false;
    if (ends->high > 0 && !check_value("constants.ranges", i, ends->low, error)) return false;
    if (ends->high > 0 && !check_value("constants.ranges", i, ends->high, error)) return false;
  }
  return true;
}

void wp_constant_ranges_write(const wp_chip *chip, wp_writer *out) {
  static const char *const evidence_names[] = {
      [WP_PUBLISHED] = "published", [WP_FITTED] = "fitted", [WP_ASSUMED] = "assumed"};
  out->begin_map(out, "constants");
  for (int i = 0; i < WP_CONSTANT_COUNT; i++) {
    const wp_constant_range range = chip_range(chip, i);
    if (range.evidence == WP_ABSENT) continue;
    out->begin_map(out, wp_name_at(wp_constant_keys, i));
    out->real(out, "value", range.value);
    out->real(out, "low", range.low);
    out->real(out, "high", range.high);
    out->text(out, "evidence", evidence_names[range.evidence]);
    out->end(out);
  }
  out->end(out);
}
