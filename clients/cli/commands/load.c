// Every variant is prepared before any is measured, so that a mistake shows at once and nothing blocks later.
#include <stdlib.h>

#include "clients/cli/commands/command.h"
#include "clients/cli/load/ranking.h"
#include "clients/cli/load/trial.h"
#include "clients/cli/report/report.h"
#include "clients/cli/view/views.h"
#include "emulator/base/numbers.h"

static const wp_flag flags[] = {
    {"no_run", WP_FLAG_SWITCH, NULL, "run nothing: queue the arrivals on estimated chips, and judge those"},
    {"chips", WP_FLAG_INTEGER, "N", "estimated chips that share one queue (default 1)"},
    {"rate", WP_FLAG_TEXT, "N",
     "open loop: send this many requests a second, as 500 or 20k (default: a closed loop, where each reply "
     "brings on the next request)"},
    {"arrivals", WP_FLAG_TEXT, "NAME", "gaps of an open loop: fixed (default) or poisson"},
    {"ramp", WP_FLAG_SWITCH, NULL, "open loop: find the highest rate within --max-p99"},
    {"in_flight", WP_FLAG_INTEGER, "N",
     "requests in flight: always in a closed loop (default 1 for each connection, or each chip with "
     "--no-run), and at most in an open one (default 256 for each connection)"},
    {"connections", WP_FLAG_INTEGER, "N", "connections that share the load (default 1)"},
    {"duration", WP_FLAG_TEXT, "TIME", "how long to measure (default 5s, or 1s for each step of a ramp)"},
    {"requests", WP_FLAG_INTEGER, "N", "stop after this many requests (default with --no-run: 100000)"},
    {"warmup", WP_FLAG_TEXT, "TIME",
     "unmeasured load beforehand (default: a tenth of the duration, up to 1s; none with --no-run)"},
    {"timeout", WP_FLAG_TEXT, "TIME", "give up when the daemon is silent for this long (default 30s)"},
    {"seed", WP_FLAG_INTEGER, "N", "seed of the arrivals and the order of jobs (default 0)"},
    {"return", WP_FLAG_TEXT, "NAME", "what replies carry: none (default), digest or tensors"},
    {"max_p99", WP_FLAG_TEXT, "TIME", "fail if the p99 latency is higher, as 800us or 5ms"},
    {"max_errors", WP_FLAG_TEXT, "N", "fail if more requests than this fail, as 10 or 0.5% (default 0)"},
    {"min_rate", WP_FLAG_TEXT, "N", "fail if fewer requests a second complete"},
    WP_COMPARE_FLAG,
    WP_VARIANTS_FLAG,
    WP_GRID_FLAG,
    WP_CONSTANTS_FLAG,
    WP_REPORT_FLAG,
    {0},
};

static const char notes[] = WP_VARIANTS_NOTES
    "\n"
    "A TIME is in seconds, or has a unit: 500ms, 30s, 5m or 1h. That of --max-p99\n"
    "needs one: us, ms or s. Jobs are drawn by their `weight` (default 1).\n";

typedef struct {
  wp_session *session;
  wp_load_settings settings;
  wp_connections connections;
  wp_workload workload;
  wp_variants variants;
  int count;  // of the variants that can run some job
  wp_mix mixes[WP_MAX_VARIANTS];
  wp_chip_forecast forecasts[WP_MAX_VARIANTS];
  json_t *curves[WP_MAX_VARIANTS];
  wp_draw *draws;  // the first arrivals, which all variants share
  json_t *result;
} load_state;

static const char *first_text(const json_t *list) { return json_string_value(json_array_get(list, 0)); }

static bool estimate_variants(load_state *load) {
  json_t *skipped = json_object_get(load->result, "skipped");
  for (int i = 0; i < load->variants.count; i++) {
    wp_mix *mix = &load->mixes[load->count++];
    if (!wp_mix_estimate(load->session, &load->workload, &load->variants.items[i], mix)) return false;
    if (json_array_size(mix->fallbacks) < mix->job_count) continue;
    json_array_append_new(skipped,
                          json_sprintf("%s can run no job; %s", mix->name, first_text(mix->fallbacks)));
    wp_mix_free(&load->mixes[--load->count]);
  }
  return load->count > 0 || wp_session_fail_with(load->session, WP_ILLEGAL_TILING, "%s", first_text(skipped));
}

// Curves and searches go through the same arrivals at dozens of rates. Recording them only saves time.
static void record_arrivals(load_state *load, wp_traffic *traffic) {
  enum { MOST_RECORDED = 1000000 };
  const wp_load_settings *settings = &load->settings;
  int64_t count =
      settings->no_run && settings->ramp ? wp_min(settings->phase.count, MOST_RECORDED) : WP_USUAL_ARRIVALS;
  load->draws = calloc((size_t)count, sizeof *load->draws);
  if (load->draws) wp_traffic_record(traffic, load->draws, count);
}

static bool forecast_variants(load_state *load) {
  wp_traffic traffic = wp_mix_traffic(&load->mixes[0], load->settings.phase.traffic);
  record_arrivals(load, &traffic);
  for (int i = 0; i < load->count; i++) {
    wp_error error;
    if (!wp_forecast_prepare(&load->forecasts[i], &load->settings, &load->mixes[i], &traffic, &error))
      return wp_session_fail(load->session, &error);
  }
  json_t *rates = wp_forecast_common_rates(load->forecasts, load->count);
  json_object_set_new(load->result, "curve_rates", rates);
  for (int i = 0; i < load->count; i++) load->curves[i] = wp_forecast_curve(&load->forecasts[i], rates);
  if (load->count == 1) return true;
  json_t *ranking = wp_rank_mixes(load->session, load->mixes, load->count);
  json_object_set_new(load->result, "ranking", ranking);
  return ranking != NULL;
}

// A load test's `skipped` is a list of sentences, which also tell of variants.
static void describe_skipped_cases(const wp_session *session) {
  json_t *cases = json_object_get(session->omissions, "skipped");
  for (size_t i = 0; i < json_array_size(cases); i++)
    json_array_set_new(cases, i, wp_describe_skipped(json_array_get(cases, i)));
}

static bool prepare(load_state *load) {
  wp_session *session = load->session;
  wp_error error;
  if (!wp_load_settings_read(session->options, &load->settings, &error))
    return wp_session_fail(session, &error);
  const bool runs = !load->settings.no_run;
  bool ok = wp_session_check_output(session, "report") &&
            wp_connections_open(session, load->settings.phase.lane_count, &load->connections) &&
            wp_workload_load(session, &load->workload);
  load->connections.clients[0] = session->client;  // planning the jobs may have closed or replaced it
  describe_skipped_cases(session);
  if (!ok || !wp_variants_load(session, &load->variants)) return false;
  if (runs && !wp_mix_put_inputs(session, &load->workload, &load->connections)) return false;
  if (!estimate_variants(load)) return false;
  for (int i = 0; runs && i < load->count; i++) {
    if (!wp_mix_encode(session, &load->workload, &load->connections, load->settings.returns, &load->mixes[i]))
      return false;
  }
  return forecast_variants(load);
}

static json_t *keys_of(json_t *map) {
  json_t *keys = json_array();
  for (void *at = json_object_iter(map); at; at = json_object_iter_next(map, at))
    json_array_append_new(keys, json_string(json_object_iter_key(at)));
  return keys;
}

static json_t *run_variant(load_state *load, int variant, wp_ending *ending) {
  const wp_mix *mix = &load->mixes[variant];
  const wp_chip_forecast *forecast = &load->forecasts[variant];
  json_t *curve = load->curves[variant];
  json_t *run =
      load->settings.no_run ? wp_chip_trial_run(forecast, curve) : wp_trial_run(forecast, mix, ending);
  json_object_set(json_object_get(run, "chip"), "curve", curve);
  json_object_update_new(
      run, json_pack("{ss sO so so}", "variant", mix->name, "fallbacks", mix->fallbacks, "sources",
                     keys_of(mix->sources), "revisions", keys_of(mix->revisions)));
  return run;
}

static bool run_variants(load_state *load, json_t *runs) {
  wp_ending ending = WP_FINISHED;
  if (!load->settings.no_run) wp_generator_catch_signals();
  for (int i = 0; i < load->count && ending == WP_FINISHED; i++) {
    json_t *run = run_variant(load, i, &ending);
    json_array_append_new(runs, run);
    if (!json_object_get(run, "chip"))
      return wp_session_fail_with(load->session, WP_TOO_LARGE, "no memory for the measurements");
    if (!json_is_true(json_object_get(run, "passed"))) load->session->status = WP_EXIT_FAILED;
  }
  if (ending == WP_DISCONNECTED) load->session->status = WP_EXIT_NO_CONNECTION;
  return true;
}

// Variants differ in it only if they set the operator.
static json_int_t most_own_plans(const load_state *load) {
  int64_t most = 0;
  for (int i = 0; i < load->count; i++) most = wp_max(most, (int64_t)load->mixes[i].own_plan_jobs);
  return most;
}

static bool measure(load_state *load) {
  const wp_load_settings *settings = &load->settings;
  json_t *result = load->result, *runs = json_object_get(result, "runs");
  if (!run_variants(load, runs)) return false;
  if (json_array_size(runs) == 1) json_object_update(result, json_array_get(runs, 0));
  json_object_update_new(result, json_pack("{ss sb sI}", "judged", settings->no_run ? "chip" : "host",
                                           "passed", load->session->status == WP_EXIT_OK, "seed",
                                           (json_int_t)settings->phase.traffic.seed));
  json_object_set_new(result, "own_plan_jobs", json_integer(most_own_plans(load)));
  if (settings->max_p99_us > 0) json_object_set_new(result, "max_p99_us", json_real(settings->max_p99_us));
  wp_report_save(load->session, "load", result);  // the figures are shown even if this fails
  return true;
}

static json_t *execute(wp_session *session) {
  load_state load = {.session = session, .result = json_pack("{s[] s[]}", "runs", "skipped")};
  bool measured = prepare(&load) && measure(&load);
  wp_connections_close(session, &load.connections);
  for (int i = 0; i < load.count; i++) {
    wp_mix_free(&load.mixes[i]);
    json_decref(load.curves[i]);
  }
  free(load.draws);
  wp_variants_free(&load.variants);
  wp_workload_free(&load.workload);
  if (measured) return load.result;
  json_decref(load.result);
  return NULL;
}

const wp_command wp_load_command = {
    .name = "load",
    .summary = "Load-test estimated chips, or the daemon on this host, with a mix of jobs",
    .usage = "JOBS... [--no-run] [--rate N | --in-flight N | --ramp --max-p99 TIME] [OPTION...]",
    .notes = notes,
    .flags = flags,
    .operands = WP_TAKES_JOB_FILES,
    .shows_partial_result = true,
    .execute = execute,
    .print = wp_print_load,
};
