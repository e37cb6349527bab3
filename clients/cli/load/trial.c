#include "clients/cli/load/trial.h"

#include <unistd.h>

#include "clients/cli/load/ramp.h"
#include "clients/cli/load/summary.h"
#include "emulator/base/numbers.h"

// Deep enough to keep the daemon busy, and shallow enough to drain soon.
enum { PROBE_IN_FLIGHT_PER_CONNECTION = 16 };
enum { MOST_REPLAYED = 10000000 };

typedef struct {
  const wp_load_settings *settings;
  const wp_chip_forecast *forecast;
  wp_phase phase;
  wp_ending ending;
} trial;

static wp_measurement *measure(trial *t, const wp_phase *phase) {
  wp_measurement *measured = wp_generate(phase);
  if (measured) t->ending = measured->ending;
  return measured;
}

// Takes the measurement.
static json_t *conclude(const trial *t, const wp_phase *phase, wp_measurement *measured) {
  if (!measured) return NULL;
  json_t *run = wp_load_summary(phase, measured);
  wp_stretch same = {0, INT64_MAX, wp_clamp(measured->sent + measured->unsent, 1, MOST_REPLAYED)};
  json_object_set_new(run, "chip", wp_forecast_summary(t->forecast, &phase->traffic, same));
  json_object_set_new(run, "violations", wp_load_violations(t->settings, measured));
  wp_measurement_free(measured);
  return run;
}

static json_t *run_phase(trial *t, const wp_phase *phase) { return conclude(t, phase, measure(t, phase)); }

static wp_phase closed_loop(const trial *t, int64_t duration_ns) {
  wp_phase phase = t->phase;
  phase.traffic.rate = 0;
  phase.traffic.in_flight =
      (int)wp_min(phase.traffic.in_flight, phase.lane_count * PROBE_IN_FLIGHT_PER_CONNECTION);
  phase.duration_ns = duration_ns;
  return phase;
}

static void insert_by_rate(json_t *steps, json_t *step) {
  size_t at = json_array_size(steps);
  while (at > 0 &&
         wp_real_at(json_array_get(steps, at - 1), "planned_rate") > wp_real_at(step, "planned_rate"))
    at--;
  json_array_insert_new(steps, at, step);
}

// Under a generous target, a backlog could grow for a whole step and still pass on latency alone.
static bool step_passes(const trial *t, const json_t *step) {
  static const double most_overrun = 1.05;
  double overrun = wp_real_at(step, "duration_s") * 1e9 / (double)t->phase.duration_ns;
  return t->ending == WP_FINISHED && json_array_size(json_object_get(step, "violations")) == 0 &&
         overrun <= most_overrun;
}

static void show_progress(const json_t *step, bool passed) {
  if (!isatty(STDERR_FILENO)) return;
  fprintf(stderr, "%12.1f a second: host p99 %.0f us, %s\n", wp_real_at(step, "planned_rate"),
          wp_real_at(json_object_get(step, "latency_us"), "p99"), passed ? "passed" : "failed");
}

// The run is the fastest step that passed, or else the last one tried.
static json_t *climb(trial *t, double capacity) {
  json_t *steps = json_array(), *chosen = NULL, *step = NULL;
  wp_ramp ramp = wp_ramp_start(capacity);
  wp_phase phase = t->phase;
  while (ramp.rate > 0 && t->ending == WP_FINISHED) {
    phase.traffic.rate = ramp.rate;
    step = run_phase(t, &phase);
    if (!step) break;
    bool passed = step_passes(t, step);
    json_object_set_new(step, "passed", json_boolean(passed));
    show_progress(step, passed);
    if (passed || ramp.passing == 0) chosen = step;
    insert_by_rate(steps, step);
    wp_ramp_advance(&ramp, passed);
  }
  json_t *run = step ? json_deep_copy(chosen) : NULL;
  json_object_set(run, "ended", json_object_get(step, "ended"));
  json_object_set_new(run, "steps", steps);
  json_object_set_new(run, "max_rate", json_real(ramp.passing));
  json_object_set_new(json_object_get(run, "host"), "max_rate", json_real(ramp.passing));
  if (ramp.passing == 0)
    json_array_append_new(json_object_get(run, "violations"), json_string("no rate of the ramp passed"));
  return run;
}

static json_t *run_ramp(trial *t) {
  wp_phase probe = closed_loop(t, t->phase.duration_ns / 2);
  wp_measurement *measured = measure(t, &probe);
  if (!measured || measured->completed == 0 || t->ending != WP_FINISHED) return conclude(t, &probe, measured);
  double capacity = wp_achieved_rate(measured);
  wp_measurement_free(measured);
  return climb(t, capacity);
}

// A warm-up is dropped, unless it is all that there is to show.
static json_t *warm_up_and_measure(trial *t) {
  if (t->settings->warmup_ns > 0) {
    wp_phase warmup = closed_loop(t, t->settings->warmup_ns);
    warmup.traffic.rate = t->phase.traffic.rate;
    warmup.grace_ns = 0;
    wp_measurement *measured = measure(t, &warmup);
    if (!measured || t->ending != WP_FINISHED) return conclude(t, &warmup, measured);
    wp_measurement_free(measured);
  }
  return t->settings->ramp ? run_ramp(t) : run_phase(t, &t->phase);
}

json_t *wp_trial_run(const wp_chip_forecast *forecast, const wp_mix *mix, wp_ending *ending) {
  const wp_load_settings *settings = forecast->settings;
  trial t = {settings, forecast, settings->phase, WP_FINISHED};
  t.phase.lanes = mix->lanes;
  t.phase.traffic = forecast->traffic;
  json_t *run = warm_up_and_measure(&t);
  // Every schedule starts with a request, so a short test can seem faster than the rate that it offered.
  double achieved = wp_real_at(run, "achieved_rate"), planned = wp_real_at(run, "planned_rate");
  double shown = planned > 0 && planned < achieved ? planned : achieved;
  wp_judge_rate(settings, shown, json_object_get(run, "violations"));
  json_object_set_new(
      run, "passed",
      json_boolean(t.ending == WP_FINISHED && json_array_size(json_object_get(run, "violations")) == 0));
  *ending = t.ending;
  return run;
}
