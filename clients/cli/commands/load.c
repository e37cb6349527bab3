// Every variant is prepared before any is measured, so that a mistake shows at once and nothing blocks later.
#include <stdlib.h>

#include "clients/cli/commands/command.h"
#include "clients/cli/load/trial.h"
#include "clients/cli/report/report.h"
#include "clients/cli/view/load_report.h"

static const wp_flag flags[] = {
    {"rate", WP_FLAG_TEXT, "N", "open loop: send this many requests a second (default: a closed loop)"},
    {"arrivals", WP_FLAG_TEXT, "NAME", "gaps of an open loop: fixed (default) or poisson"},
    {"ramp", WP_FLAG_SWITCH, NULL, "open loop: find the highest rate within --max-p99"},
    {"in_flight", WP_FLAG_INTEGER, "N",
     "requests in flight (default for each connection: 1; open loop: at most 256)"},
    {"connections", WP_FLAG_INTEGER, "N", "connections that share the load (default 1)"},
    {"duration", WP_FLAG_TEXT, "TIME", "how long to measure (default 5s, or 1s for each step of a ramp)"},
    {"requests", WP_FLAG_INTEGER, "N", "stop after this many requests"},
    {"warmup", WP_FLAG_TEXT, "TIME",
     "unmeasured load beforehand (default: a tenth of the duration, up to 1s)"},
    {"timeout", WP_FLAG_TEXT, "TIME", "give up when the daemon is silent for this long (default 30s)"},
    {"seed", WP_FLAG_INTEGER, "N", "seed of the arrivals and the order of jobs (default 0)"},
    {"return", WP_FLAG_TEXT, "NAME", "what replies carry: none (default), digest or tensors"},
    {"max_p99", WP_FLAG_TEXT, "TIME", "fail if the p99 latency is higher, as 800us or 5ms"},
    {"max_errors", WP_FLAG_TEXT, "N", "fail if more requests do, as 10 or 0.5% (default 0)"},
    {"min_rate", WP_FLAG_TEXT, "N", "fail if fewer requests a second complete"},
    WP_COMPARE_FLAG,
    WP_VARIANTS_FLAG,
    WP_GRID_FLAG,
    WP_CONSTANTS_FLAG,
    WP_REPORT_FLAG,
    {0},
};

typedef struct {
  wp_session *session;
  wp_load_settings settings;
  wp_report report;
  wp_connections connections;
  wp_workload workload;
  wp_variants variants;
  wp_mix mixes[WP_MAX_VARIANTS];
} load_state;

static bool prepare(load_state *load) {
  wp_session *session = load->session;
  wp_error error;
  if (!wp_load_settings_read(session->options, &load->settings, &error))
    return wp_session_fail(session, &error);
  bool ok = wp_report_prepare(session, &load->report) &&
            wp_connections_open(session, load->settings.phase.lane_count, &load->connections) &&
            wp_workload_load(session, &load->workload);
  load->connections.clients[0] = session->client;  // planning the jobs may have closed or replaced it
  ok = ok && wp_variants_load(session, &load->variants) &&
       wp_mix_put_inputs(session, &load->workload, &load->connections);
  for (int i = 0; ok && i < load->variants.count; i++) {
    ok = wp_mix_prepare(session, &load->workload, &load->variants.items[i], &load->connections,
                        load->settings.returns, &load->mixes[i]);
  }
  return ok;
}

static const char *first_text(const json_t *list) { return json_string_value(json_array_get(list, 0)); }

static json_t *keys_of(json_t *map) {
  json_t *keys = json_array();
  for (void *at = json_object_iter(map); at; at = json_object_iter_next(map, at))
    json_array_append_new(keys, json_string(json_object_iter_key(at)));
  return keys;
}

static bool run_variants(load_state *load, json_t *runs, json_t *skipped, wp_error *error) {
  wp_ending ending = WP_FINISHED;
  for (int i = 0; i < load->variants.count && ending == WP_FINISHED; i++) {
    const wp_mix *mix = &load->mixes[i];
    const char *name = load->variants.items[i].name;
    if (json_array_size(mix->fallbacks) == mix->job_count) {
      json_array_append_new(skipped, json_sprintf("%s can run no job; %s", name, first_text(mix->fallbacks)));
      continue;
    }
    json_t *run = wp_trial_run(&load->settings, mix, &ending);
    if (!run) return wp_fail(error, WP_TOO_LARGE, "no memory for the measurements");
    json_object_update_new(run, json_pack("{ss sO so}", "variant", name, "fallbacks", mix->fallbacks,
                                          "sources", keys_of(mix->sources)));
    json_array_append_new(runs, run);
    if (!json_is_true(json_object_get(run, "passed"))) load->session->status = WP_EXIT_FAILED;
  }
  if (ending == WP_DISCONNECTED) load->session->status = WP_EXIT_NO_CONNECTION;
  return json_array_size(runs) > 0 || wp_fail(error, WP_ILLEGAL_TILING, "%s", first_text(skipped));
}

static json_t *measure(load_state *load) {
  json_t *runs = json_array(), *skipped = json_array();
  json_t *result = json_pack("{so so}", "runs", runs, "skipped", skipped);
  wp_error error;
  wp_generator_catch_signals();
  if (!run_variants(load, runs, skipped, &error)) {
    wp_session_fail(load->session, &error);
    json_decref(result);
    return NULL;
  }
  if (json_array_size(runs) == 1) json_object_update(result, json_array_get(runs, 0));
  json_object_set_new(result, "passed", json_boolean(load->session->status == WP_EXIT_OK));
  json_object_set_new(result, "seed", json_integer((json_int_t)load->settings.phase.traffic.seed));
  if (load->settings.max_p99_us > 0)
    json_object_set_new(result, "max_p99_us", json_real(load->settings.max_p99_us));
  wp_report_save(load->session, &load->report, "load", result);  // the figures are shown even if this fails
  return result;
}

static json_t *execute(wp_session *session) {
  load_state load = {.session = session};
  json_t *result = prepare(&load) ? measure(&load) : NULL;
  wp_connections_close(session, &load.connections);
  for (int i = 0; i < load.variants.count; i++) wp_mix_free(&load.mixes[i]);
  wp_variants_free(&load.variants);
  wp_workload_free(&load.workload);
  return result;
}

const wp_command wp_load_command = {
    .name = "load",
    .summary = "Load-test the daemon with a mix of jobs, and estimate what one chip would sustain",
    .usage = "JOBS... [--rate N | --in-flight N | --ramp --max-p99 TIME] [OPTION...]",
    .flags = flags,
    .max_files = SIZE_MAX,
    .execute = execute,
    .print = wp_print_load,
};
