#include "emulator/model/comparison.h"

#include "emulator/base/comparing.h"
#include "emulator/chips/chip.h"

// A core takes as long as its busiest pipe, so a part of the chip may matter only once the others are quick.
// Hence a start for each part, after the usual constants and the worst. A ratio can be least where the
// busiest pipe changes, so places inside a range are tried too.
enum { USUAL_START, WORST_START, FIRST_PART_START, STARTS = FIRST_PART_START + WP_PARTS };
enum { MOST_SWEEPS = 3 };
static const double places[] = {-1, -0.5, 0, 0.5, 1};

static double weight_of(wp_weighted_demands workload, int job) {
  return workload.weights ? workload.weights[job] : 1;
}

static wp_family family_of(const wp_demand *demand) { return demand->launch.device.chip->family; }

static double total_in(wp_weighted_demands workload, const wp_scenarios *scenario) {
  double total = 0;
  for (int i = 0; i < workload.count; i++) {
    const wp_demand *demand = &workload.demands[i];
    total += weight_of(workload, i) * wp_time_in(demand, &scenario->of[family_of(demand)]);
  }
  return total;
}

wp_time_range wp_weighted_range(wp_weighted_demands workload) {
  wp_time_range total = {0};
  for (int i = 0; i < workload.count; i++) {
    const wp_time_range range = wp_time_range_of(&workload.demands[i]);
    total.time_us += weight_of(workload, i) * range.time_us;
    total.low_us += weight_of(workload, i) * range.low_us;
    total.high_us += weight_of(workload, i) * range.high_us;
  }
  return total;
}

static double lead_in(const wp_comparer *self, const wp_scenarios *scenario) {
  return total_in(self->slower, scenario) / total_in(self->faster, scenario);
}

void wp_comparer_begin(wp_comparer *comparer, wp_weighted_demands baseline, wp_weighted_demands candidate) {
  const wp_time_range before = wp_weighted_range(baseline);
  const wp_time_range after = wp_weighted_range(candidate);
  const bool gains = after.time_us < before.time_us;
  const wp_time_range *faster = gains ? &after : &before;
  const wp_time_range *slower = gains ? &before : &after;
  *comparer = (wp_comparer){
      .result = {gains ? WP_BETTER : WP_WORSE, after.time_us > 0 ? before.time_us / after.time_us : 1},
      .faster = gains ? candidate : baseline,
      .slower = gains ? baseline : candidate,
      .stage = WP_TRYING_EACH_ALONE,
      .lead = 1};
  for (int i = 0; i < baseline.count; i++) comparer->has_family[family_of(&baseline.demands[i])] = true;
  for (int i = 0; i < candidate.count; i++) comparer->has_family[family_of(&candidate.demands[i])] = true;
  int families = 0;
  for (int family = 0; family < WP_FAMILIES; family++) families += comparer->has_family[family];
  comparer->has_two_families = families > 1;
  if (slower->time_us <= WP_LEAST_GAIN * faster->time_us) comparer->result.verdict = WP_SAME;
  if (comparer->result.verdict == WP_SAME || faster->high_us <= slower->low_us) comparer->stage = WP_COMPARED;
}

// Of the constant whose turn it is.
static double *place_in(const wp_comparer *self, wp_scenarios *scenario) {
  return &scenario->of[self->family].of[self->constant];
}

// Moves the constant to where the lead is least, if that is below the least so far.
static bool move_constant(wp_comparer *self, wp_scenarios *scenario) {
  wp_scenarios trial = *scenario;
  bool has_moved = false;
  for (int i = 0; i < WP_COUNT(places); i++) {
    if (places[i] == *place_in(self, scenario)) continue;
    *place_in(self, &trial) = places[i];
    const double lead = lead_in(self, &trial);
    if (lead >= self->lead) continue;
    self->lead = lead;
    *scenario = trial;
    has_moved = true;
  }
  return has_moved;
}

// Gives the result the constant's values on this launch's chip. False if they say nothing.
static bool take_values(wp_comparer *self, const wp_demand *demand) {
  if ((int)family_of(demand) != self->family) return false;
  wp_comparison *result = &self->result;
  const wp_device *device = &demand->launch.device;
  result->chip = self->has_two_families ? wp_device_name(device) : NULL;
  result->usual_value = wp_range_of(device, self->constant).value;
  result->reversing_value = wp_timing_in(device, &result->reversal.of[self->family]).of[self->constant];
  return result->reversing_value != result->usual_value;
}

// Its values are those of the first job for which it is uncertain.
static void blame(wp_comparer *self, const wp_scenarios *reversal) {
  self->result.verdict = WP_UNDECIDED;
  self->result.constant = self->constant;
  self->result.reversal = *reversal;
  for (int job = 0; job < self->faster.count; job++) {
    if (take_values(self, &self->faster.demands[job]) || take_values(self, &self->slower.demands[job]))
      return;
  }
}

static double time_on(wp_weighted_demands workload, int family) {
  double total = 0;
  for (int i = 0; i < workload.count; i++) {
    if ((int)family_of(&workload.demands[i]) == family)
      total += weight_of(workload, i) * wp_usual_time(&workload.demands[i]);
  }
  return total;
}

// Of two families, the worst start slows only that on which the faster workload spends more than the slower.
static wp_scenario start_of(const wp_comparer *self, int family) {
  if (self->start == USUAL_START) return wp_scenario_at(0);
  if (self->start >= FIRST_PART_START) return wp_scenario_slowing(self->start - FIRST_PART_START);
  const bool is_slowed =
      !self->has_two_families || time_on(self->faster, family) > time_on(self->slower, family);
  return wp_scenario_at(is_slowed ? 1 : -1);
}

static void begin_start(wp_comparer *self) {
  self->stage = self->start < STARTS ? WP_DESCENDING : WP_COMPARED;
  if (self->start == STARTS) return;
  for (int family = 0; family < WP_FAMILIES; family++) self->scenario.of[family] = start_of(self, family);
  self->lead = lead_in(self, &self->scenario);
  self->sweep = 0;
}

static void try_alone(wp_comparer *self) {
  wp_scenarios scenario = {0};
  if (!move_constant(self, &scenario)) return;
  blame(self, &scenario);
  self->result.reverses_alone = true;
}

// The constant whose usual value would restore the most of the lead.
static void try_without(wp_comparer *self) {
  wp_scenarios without = self->scenario;
  if (*place_in(self, &without) == 0) return;
  *place_in(self, &without) = 0;
  const double lead = lead_in(self, &without);
  if (lead <= self->lead) return;
  self->lead = lead;
  blame(self, &self->scenario);
}

static void end_sweep(wp_comparer *self) {
  if (self->result.verdict == WP_UNDECIDED) {
    self->stage = WP_COMPARED;
  } else if (self->stage == WP_TRYING_EACH_ALONE) {
    begin_start(self);
  } else if (self->lead < 1) {
    self->stage = WP_BLAMING;
    self->lead = 0;
  } else if (!self->has_moved || ++self->sweep == MOST_SWEEPS) {
    self->start++;
    begin_start(self);
  }
  self->family = 0;
  self->has_moved = false;
}

static void try_constant(wp_comparer *self) {
  if (self->stage == WP_TRYING_EACH_ALONE) try_alone(self);
  if (self->stage == WP_DESCENDING) self->has_moved |= move_constant(self, &self->scenario);
  if (self->stage == WP_BLAMING) try_without(self);
}

bool wp_comparer_advance(wp_comparer *comparer, int64_t until_ns) {
  while (comparer->stage != WP_COMPARED) {
    if (comparer->has_family[comparer->family]) try_constant(comparer);
    if (++comparer->constant == WP_CONSTANT_COUNT) {
      comparer->constant = 0;
      if (++comparer->family == WP_FAMILIES) end_sweep(comparer);
    }
    if (wp_now_ns() >= until_ns) break;
  }
  return comparer->stage == WP_COMPARED;
}

wp_comparison wp_compare_launches(const wp_demand *baseline, const wp_demand *candidate) {
  wp_comparer comparer;
  wp_comparer_begin(&comparer, (wp_weighted_demands){baseline, NULL, 1},
                    (wp_weighted_demands){candidate, NULL, 1});
  wp_comparer_advance(&comparer, INT64_MAX);
  return comparer.result;
}

void wp_comparison_write(const wp_comparison *comparison, wp_writer *out) {
  static const char *const names[] = {
      [WP_SAME] = "same", [WP_BETTER] = "better", [WP_WORSE] = "worse", [WP_UNDECIDED] = "undecided"};
  out->real(out, "speedup", comparison->speedup);
  out->text(out, "verdict", names[comparison->verdict]);
  if (comparison->verdict != WP_UNDECIDED) return;
  out->begin_map(out, "decided_by");
  out->text(out, "constant", wp_name_at(wp_constant_keys, comparison->constant));
  if (comparison->chip) out->text(out, "chip", comparison->chip);
  out->real(out, "usual", comparison->usual_value);
  out->real(out, "reversing", comparison->reversing_value);
  out->boolean(out, "alone", comparison->reverses_alone);
  out->end(out);
}

void wp_advice_write(const wp_comparison *comparison, wp_writer *out) {
  if (wp_gains(comparison)) {
    wp_comparison_write(comparison, out);
  } else {
    out->real(out, "speedup", comparison->speedup);
    out->text(out, "verdict", "keep");
  }
}
