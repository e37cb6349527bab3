#include "clients/cli/load/mix.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

bool wp_mix_put_inputs(wp_session *session, const wp_workload *workload, wp_connections *connections) {
  json_t *inputs = json_array();
  for (size_t i = 0; i < workload->count; i++)
    json_array_append_new(inputs, wp_workload_put_params(&workload->jobs[i]));
  bool ok = wp_connections_put(session, inputs, connections);
  json_decref(inputs);
  if (!ok && strcmp(wp_text_at(session->failure, "code"), wp_code_names[WP_TOO_LARGE]) == 0)
    wp_session_reword_failure(session, "%s; --no-run needs no tensors", wp_session_failure_message(session));
  return ok;
}

static bool estimate(wp_session *session, json_t *job, wp_mix *mix, size_t position) {
  static const char *const keys[WP_TIME_KINDS] = {"time_us", "low_us", "high_us"};
  static const double least_us = 1e-3;  // so that rates stay finite
  json_t *params = json_copy(job);
  json_object_set_new(params, "per_core", json_false());
  json_t *reply = wp_session_ask(session, "profile", params);
  json_decref(params);
  if (!reply) return false;
  for (int kind = 0; kind < WP_TIME_KINDS; kind++)
    mix->device_us[kind][position] =
        fmax(wp_real_at(json_object_get(reply, "estimate"), keys[kind]), least_us);
  const json_t *plan = json_object_get(reply, "plan");
  mix->own_plan_jobs += json_is_false(json_object_get(plan, "vendor_modelled"));
  json_object_set_new(mix->revisions, wp_text_at(plan, "revision"), json_null());
  json_decref(reply);
  return true;
}

// Dropping a job that the variant cannot run would leave the variants with different mixes.
static json_t *choose_job(wp_session *session, const wp_workload_job *entry, const wp_variant *variant,
                          wp_mix *mix, size_t position) {
  json_t *job = wp_variant_resolve(session, variant, entry->job);
  if (job && estimate(session, job, mix, position)) return job;
  // As it was written, it would put another chip's time into this one's figures.
  const bool changes_chip = job && strcasecmp(wp_text_at(job, "chip"), wp_text_at(entry->job, "chip")) != 0;
  json_decref(job);
  if (changes_chip || !wp_refuses_variant(session->failure)) return NULL;
  json_array_append_new(mix->fallbacks, json_sprintf("%s: %s", json_string_value(entry->label),
                                                     wp_session_failure_message(session)));
  wp_session_forget_failure(session);
  return estimate(session, entry->job, mix, position) ? json_copy(entry->job) : NULL;
}

// The kernel stays NULL for a job without a `source`.
static bool compile_source(wp_session *session, const json_t *job, warpool_kernel **kernel) {
  if (!json_object_get(job, "source")) return true;
  json_t *plan = wp_session_ask(session, "plan", job);
  *kernel = plan ? wp_session_compile(session, job, plan) : NULL;
  json_decref(plan);
  return *kernel != NULL;
}

static bool encode_requests(json_t *job, const warpool_kernel *kernel, size_t position,
                            const wp_connections *connections, wp_mix *mix, wp_error *error) {
  for (int lane = 0; lane < mix->lane_count; lane++) {
    json_object_set(job, "inputs", json_array_get(connections->inputs[lane], position));
    char *text = json_dumps(job, JSON_COMPACT);
    warpool_error cause;
    mix->lanes[lane].requests[position] = warpool_kernel_request(kernel, "run", text, NULL, 0, &cause);
    free(text);
    if (!mix->lanes[lane].requests[position]) return wp_fail(error, WP_TOO_LARGE, "%s", cause.message);
  }
  return true;
}

static bool name_failed_job(wp_session *session, const wp_workload_job *entry) {
  // Clang's words name the file.
  if (strcmp(wp_text_at(session->failure, "code"), "compile_error") != 0)
    wp_session_reword_failure(session, "%s: %s", json_string_value(entry->label),
                              wp_session_failure_message(session));
  return false;
}

bool wp_mix_estimate(wp_session *session, const wp_workload *workload, const wp_variant *variant,
                     wp_mix *mix) {
  *mix = (wp_mix){.name = variant->name,
                  .jobs = json_array(),
                  .job_count = workload->count,
                  .fallbacks = json_array(),
                  .sources = json_object(),
                  .revisions = json_object()};
  mix->cumulative_weights = calloc(workload->count * (1 + WP_TIME_KINDS), sizeof(double));
  if (!mix->cumulative_weights)
    return wp_session_fail_with(session, WP_TOO_LARGE, "no memory for the estimates");
  for (size_t kind = 0; kind < WP_TIME_KINDS; kind++)
    mix->device_us[kind] = mix->cumulative_weights + (1 + kind) * workload->count;
  double weight = 0;
  for (size_t i = 0; i < workload->count; i++) {
    weight += workload->jobs[i].weight;
    mix->cumulative_weights[i] = weight;
    json_t *job = choose_job(session, &workload->jobs[i], variant, mix, i);
    if (!job) return name_failed_job(session, &workload->jobs[i]);
    json_array_append_new(mix->jobs, job);
    const char *source = json_string_value(json_object_get(job, "source"));
    if (source) json_object_set_new(mix->sources, source, json_null());
  }
  return weight > 0 || wp_session_fail_with(session, WP_INVALID_ARGUMENT,
                                            "every job's weight is 0; at least one must be above 0");
}

wp_traffic wp_mix_traffic(const wp_mix *mix, wp_traffic traffic) {
  traffic.job_count = mix->job_count;
  traffic.cumulative_weights = mix->cumulative_weights;
  return traffic;
}

bool wp_mix_encode(wp_session *session, const wp_workload *workload, const wp_connections *connections,
                   const char *returns, wp_mix *mix) {
  mix->requests = calloc(mix->job_count * (size_t)connections->count, sizeof(warpool_request *));
  if (!mix->requests) return wp_session_fail_with(session, WP_TOO_LARGE, "no memory for the requests");
  mix->lane_count = connections->count;
  for (int lane = 0; lane < mix->lane_count; lane++)
    mix->lanes[lane] = (wp_lane){connections->clients[lane], mix->requests + (size_t)lane * mix->job_count};
  for (size_t i = 0; i < mix->job_count; i++) {
    warpool_kernel *kernel = NULL;
    if (!compile_source(session, json_array_get(mix->jobs, i), &kernel))
      return name_failed_job(session, &workload->jobs[i]);
    json_t *job = json_copy(json_array_get(mix->jobs, i));
    json_object_set_new(job, "return", json_string(returns));
    wp_error error;
    bool encoded = encode_requests(job, kernel, i, connections, mix, &error);
    warpool_kernel_free(kernel);
    json_decref(job);
    if (!encoded) return wp_session_fail(session, &error);
  }
  return true;
}

void wp_mix_free(wp_mix *mix) {
  for (size_t i = 0; i < mix->job_count * (size_t)mix->lane_count; i++)
    warpool_request_free(mix->requests[i]);
  free(mix->requests);
  free(mix->cumulative_weights);  // and the times that follow them
  json_decref(mix->jobs);
  json_decref(mix->fallbacks);
  json_decref(mix->sources);
  json_decref(mix->revisions);
}
