#include "clients/cli/load/summary.h"
#include "clients/cli/load/trial.h"

static void judge_ramp(const wp_load_settings *settings, const json_t *figures, json_t *violations) {
  double rate = wp_real_at(figures, "rate_within_p99");
  if (rate == 0) {
    json_array_append_new(violations,
                          json_sprintf("no rate of the ramp passed; the jobs alone take longer than "
                                       "the %.10g us that --max-p99 allows",
                                       settings->max_p99_us));
  } else {
    wp_judge_rate(settings, rate, violations);
  }
}

// A closed loop keeps the chips busy by design, and its queue cannot grow.
static void judge_load(const wp_load_settings *settings, const json_t *figures, json_t *violations) {
  static const double full = 1 - 1e-9;  // 1, but for rounding
  double utilization = wp_real_at(figures, "utilization");
  if (wp_traffic_is_open(&settings->phase.traffic) && utilization >= full) {
    json_array_append_new(violations,
                          json_sprintf("utilization is %.2f, so the queue grows without end; the rate "
                                       "must be below %.1f a second",
                                       utilization, wp_real_at(figures, "max_rate")));
  }
  wp_judge_p99(settings, wp_real_at(figures, "p99_us"), violations);
  wp_judge_rate(settings, wp_real_at(figures, "achieved_rate"), violations);
}

// Gives the run the verdict at the estimate, and each end of the range its own.
static void judge(const wp_load_settings *settings, json_t *run) {
  json_t *chip = json_object_get(run, "chip");
  for (int kind = 0; kind < WP_TIME_KINDS; kind++) {
    const bool is_estimate = kind == WP_AT_ESTIMATE;
    json_t *figures = is_estimate ? chip : json_object_get(chip, wp_time_kind_keys[kind]);
    json_t *violations = json_array();
    if (settings->ramp) {
      judge_ramp(settings, figures, violations);
    } else {
      judge_load(settings, figures, violations);
    }
    bool passed = json_array_size(violations) == 0;
    json_object_update_new(is_estimate ? run : figures,
                           json_pack("{so sb}", "violations", violations, "passed", passed));
  }
}

static json_t *steps_of(const json_t *curve, double max_p99_us) {
  json_t *steps = json_array();
  for (size_t i = 0; i < json_array_size(curve); i++) {
    json_t *point = json_array_get(curve, i);
    json_array_append_new(steps, json_pack("{sf sO sb}", "planned_rate", wp_real_at(point, "rate"), "chip",
                                           point, "passed", wp_real_at(point, "p99_us") <= max_p99_us));
  }
  return steps;
}

json_t *wp_chip_trial_run(const wp_chip_forecast *forecast, const json_t *curve) {
  const wp_load_settings *settings = forecast->settings;
  const double highest = forecast->rate_within[WP_AT_ESTIMATE];
  wp_traffic traffic = forecast->traffic;
  if (settings->ramp) traffic.rate = highest > 0 ? highest : wp_real_at(json_array_get(curve, 0), "rate");
  json_t *chip = wp_forecast_summary(forecast, &traffic, forecast->asked);
  if (!chip) return NULL;
  json_t *run = wp_traffic_summary(&traffic);
  if (wp_traffic_is_open(&traffic)) json_object_set_new(run, "in_flight", json_null());
  json_object_update_new(run, json_pack("{ss so}", "ended", "finished", "chip", chip));
  if (settings->ramp) {
    json_object_update_new(
        run, json_pack("{sf so}", "max_rate", highest, "steps", steps_of(curve, settings->max_p99_us)));
  }
  judge(settings, run);
  return run;
}
