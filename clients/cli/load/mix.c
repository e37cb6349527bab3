#include "clients/cli/load/mix.h"

#include <stdlib.h>
#include <string.h>

#include "clients/cli/inputs.h"

bool wp_mix_put_inputs(wp_session *session, const wp_workload *workload, wp_connections *connections) {
  json_t *inputs = json_array();
  for (size_t i = 0; i < workload->count; i++) {
    const wp_workload_job *entry = &workload->jobs[i];
    json_array_append_new(inputs, wp_inputs_generate(entry->inputs, entry->generator));
  }
  bool ok = wp_connections_put(session, inputs, connections);
  json_decref(inputs);
  return ok;
}

static bool estimate(wp_session *session, json_t *job, double *device_us) {
  json_t *params = json_copy(job);
  json_object_set_new(params, "per_core", json_false());
  warpool_reply *reply = wp_session_call(session, "profile", params, NULL, 0);
  json_decref(params);
  if (!reply) return false;
  *device_us = warpool_reply_real(reply, "estimate.time_us", 0);
  warpool_reply_free(reply);
  return true;
}

static const char *failure_text(const wp_session *session, const char *key) {
  return json_string_value(json_object_get(session->failure, key));
}

// Dropping a job that the variant cannot run would leave the variants with different mixes.
static json_t *choose_job(wp_session *session, const wp_workload_job *entry, const wp_variant *variant,
                          json_t *fallbacks, double *device_us) {
  json_t *job = wp_variant_resolve(session, variant, entry->job);
  if (job && estimate(session, job, device_us)) return job;
  json_decref(job);
  if (strcmp(failure_text(session, "code"), wp_code_names[WP_ILLEGAL_TILING]) != 0) return NULL;
  json_array_append_new(
      fallbacks, json_sprintf("%s: %s", json_string_value(entry->label), failure_text(session, "message")));
  json_decref(session->failure);
  session->failure = NULL;
  session->status = WP_EXIT_OK;
  return estimate(session, entry->job, device_us) ? json_copy(entry->job) : NULL;
}

// The kernel stays NULL for a job without a `source`.
static bool compile_source(wp_session *session, const json_t *job, wp_mix *mix, warpool_kernel **kernel) {
  const char *source = json_string_value(json_object_get(job, "source"));
  if (!source) return true;
  json_object_set_new(mix->sources, source, json_null());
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

static bool allocate(size_t job_count, const wp_connections *connections, wp_mix *mix, wp_error *error) {
  *mix = (wp_mix){.job_count = job_count, .fallbacks = json_array(), .sources = json_object()};
  mix->cumulative_weights = calloc(job_count, sizeof(double));
  mix->device_us = calloc(job_count, sizeof(double));
  mix->requests = calloc(job_count * (size_t)connections->count, sizeof(warpool_request *));
  if (!mix->cumulative_weights || !mix->device_us || !mix->requests) {
    return wp_fail(error, WP_TOO_LARGE, "no memory for the requests");
  }
  mix->lane_count = connections->count;
  for (int lane = 0; lane < mix->lane_count; lane++) {
    mix->lanes[lane] = (wp_lane){connections->clients[lane], mix->requests + (size_t)lane * job_count};
  }
  return true;
}

static bool name_failed_job(wp_session *session, const wp_workload_job *entry) {
  if (strcmp(failure_text(session, "code"), "compile_error") == 0)
    return false;  // clang's words name the file
  json_object_set_new(
      session->failure, "message",
      json_sprintf("%s: %s", json_string_value(entry->label), failure_text(session, "message")));
  return false;
}

bool wp_mix_prepare(wp_session *session, const wp_workload *workload, const wp_variant *variant,
                    const wp_connections *connections, const char *returns, wp_mix *mix) {
  wp_error error;
  if (!allocate(workload->count, connections, mix, &error)) return wp_session_fail(session, &error);
  double weight = 0;
  for (size_t i = 0; i < workload->count; i++) {
    const wp_workload_job *entry = &workload->jobs[i];
    weight += entry->weight;
    mix->cumulative_weights[i] = weight;
    json_t *job = choose_job(session, entry, variant, mix->fallbacks, &mix->device_us[i]);
    warpool_kernel *kernel = NULL;
    if (!job || !compile_source(session, job, mix, &kernel)) {
      json_decref(job);
      return name_failed_job(session, entry);
    }
    json_object_set_new(job, "return", json_string(returns));
    bool encoded = encode_requests(job, kernel, i, connections, mix, &error);
    warpool_kernel_free(kernel);
    json_decref(job);
    if (!encoded) return wp_session_fail(session, &error);
  }
  if (weight > 0) return true;
  wp_error_set(&error, WP_INVALID_ARGUMENT, "every job's weight is 0; at least one must be above 0");
  return wp_session_fail(session, &error);
}

void wp_mix_free(wp_mix *mix) {
  for (size_t i = 0; i < mix->job_count * (size_t)mix->lane_count; i++)
    warpool_request_free(mix->requests[i]);
  free(mix->requests);
  free(mix->cumulative_weights);
  free(mix->device_us);
  json_decref(mix->fallbacks);
  json_decref(mix->sources);
}
