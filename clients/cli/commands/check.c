#include <string.h>

#include "clients/cli/commands/command.h"
#include "clients/cli/inputs.h"
#include "clients/cli/tiling/tiling_file.h"
#include "clients/cli/view/check_report.h"
#include "clients/cli/view/figures.h"
#include "clients/cli/workload/json_records.h"
#include "emulator/base/numbers.h"

static const wp_flag flags[] = {
    {"tiling", WP_FLAG_INPUT, "FILE", "what a real build produced: its log, or the binary struct"},
    {0},
};

typedef struct {
  wp_session *session;
  const char *path;
  wp_tiling_file file;
  wp_inputs inputs;
  json_t *plan;    // of the file's strategy
  json_t *fields;  // the file's
  json_t *result;
} checking;

static bool refuse_file(const checking *check, wp_error *error) {
  wp_fail_at(check->path, 0, error);
  return wp_session_fail(check->session, error);
}

static bool read_file(checking *check) {
  wp_error error;
  if (!check->path) {
    wp_error_set(&error, WP_INVALID_ARGUMENT, "--tiling is missing; name a log or a binary struct");
    return wp_session_fail(check->session, &error);
  }
  if (!wp_tiling_file_read(check->path, &check->file, &error)) return refuse_file(check, &error);
  const char *revision = check->file.revision;
  const char *stated = wp_text_at(check->session->job, "revision");
  if (revision && *stated && strcmp(stated, revision) != 0) {
    wp_error_set(&error, WP_INVALID_ARGUMENT, "this tiling of %s is of revision %s, but the job's is %.32s",
                 check->file.strategy, revision, stated);
    return refuse_file(check, &error);
  }
  if (revision) json_object_set_new(check->session->job, "revision", json_string(revision));
  return true;
}

static bool make_plan(checking *check) {
  json_t *job = check->session->job;
  if (json_object_get(job, "shapes")) {
    wp_error error;
    wp_error_set(&error, WP_INVALID_ARGUMENT, "check needs a pooling job, and this one is element-wise");
    return wp_session_fail(check->session, &error);
  }
  json_object_del(job, "tiling");
  check->plan = wp_session_ask(check->session, "plan", job);
  if (!check->plan) return false;
  const char *planned = wp_text_at(check->plan, "strategy");
  check->result = json_pack("{ss ss ss}", "revision", wp_text_at(check->plan, "revision"), "strategy",
                            check->file.strategy, "planned_strategy", planned);
  if (strcmp(planned, check->file.strategy) == 0) return true;
  json_object_set_new(job, "strategy", json_string(check->file.strategy));
  json_object_del(job, "override");
  json_decref(check->plan);
  check->plan = wp_session_ask(check->session, "plan", job);
  return check->plan != NULL;
}

// A plan for another device is the likeliest cause of differences.
static json_t *device_hints(const checking *check) {
  static const struct {
    const char *logged, *key;
  } pairs[] = {
      {"totalCoreNum", "cores"}, {"coreNum", "cores"}, {"availableUb", "ub_bytes"}, {"ubSize", "ub_bytes"}};
  json_t *hints = json_array();
  for (int i = 0; i < WP_COUNT(pairs); i++) {
    json_int_t logged = wp_integer_at(check->file.logged, pairs[i].logged);
    json_int_t own = wp_integer_at(check->plan, pairs[i].key);
    if (logged == 0 || logged == own) continue;
    json_array_append_new(hints, json_sprintf("the log's %s is %lld, but the job's %s is %lld",
                                              pairs[i].logged, logged, pairs[i].key, own));
  }
  return hints;
}

static bool compare_fields(checking *check) {
  json_t *planned = json_object_get(check->plan, "tiling");
  wp_error error;
  check->fields = wp_tiling_file_fields(&check->file, planned, &error);
  if (!check->fields) return refuse_file(check, &error);
  json_t *differences = json_array();
  const char *name;
  json_t *value;
  json_object_foreach(planned, name, value) {
    json_t *given = json_object_get(check->fields, name);
    if (!json_equal(given, value))
      json_array_append_new(differences,
                            json_pack("{ss sO sO}", "field", name, "given", given, "planned", value));
  }
  json_object_update_new(check->result, json_pack("{sO so so}", "tiling", check->fields, "differences",
                                                  differences, "hints", device_hints(check)));
  return true;
}

// The outputs' types and digests. With `tiling`, the run is checked.
static json_t *run(const checking *check, json_t *tiling) {
  wp_session *session = check->session;
  json_t *params = json_copy(session->job);
  json_object_set_new(params, "return", json_string("digest"));
  if (tiling) json_object_update_new(params, json_pack("{sO ss}", "tiling", tiling, "mode", "checked"));
  if (check->inputs.count == 0) {
    json_object_set_new(params, "inputs",
                        wp_inputs_generate(json_object_get(check->plan, "inputs"), session->options));
  }
  warpool_reply *reply = wp_session_call(session, "run", params, check->inputs.tensors, check->inputs.count);
  json_t *result = wp_session_result(session, reply);
  json_t *outputs = json_incref(json_object_get(result, "outputs"));
  json_decref(result);
  warpool_reply_free(reply);
  json_decref(params);
  return outputs;
}

// A fault or a refusal of the tiling is a finding, and no failure of the command.
static bool adopt_fault(const checking *check) {
  wp_session *session = check->session;
  const char *code = wp_text_at(session->failure, "code");
  if (strcmp(code, wp_code_names[WP_DEVICE_FAULT]) != 0 &&
      strcmp(code, wp_code_names[WP_ILLEGAL_TILING]) != 0)
    return false;
  json_object_set_new(check->result, "fault", session->failure);
  session->failure = NULL;
  return true;
}

static bool compare_runs(const checking *check) {
  json_t *given = run(check, check->fields);
  if (!given) return adopt_fault(check);
  json_t *planned = run(check, NULL);
  bool ran = planned != NULL;
  json_object_set_new(check->result, "outputs_equal", json_boolean(json_equal(given, planned)));
  json_decref(given);
  json_decref(planned);
  return ran;
}

static bool is_clean(const json_t *result) {
  return json_is_true(json_object_get(result, "outputs_equal")) &&
         json_array_size(json_object_get(result, "differences")) == 0 &&
         json_equal(json_object_get(result, "strategy"), json_object_get(result, "planned_strategy"));
}

static json_t *execute(wp_session *session) {
  checking check = {session, json_string_value(json_object_get(session->options, "tiling"))};
  bool ok = read_file(&check) && wp_inputs_read(session, &check.inputs) && make_plan(&check) &&
            compare_fields(&check) && compare_runs(&check);
  wp_tiling_file_free(&check.file);
  wp_inputs_close(&check.inputs);
  json_decref(check.plan);
  json_decref(check.fields);
  if (!ok) {
    json_decref(check.result);
    return NULL;
  }
  json_object_set_new(check.result, "clean", json_boolean(is_clean(check.result)));
  session->status = is_clean(check.result) ? WP_EXIT_OK : WP_EXIT_FAILED;
  return check.result;
}

const wp_command wp_check_command = {
    .name = "check",
    .summary = "Compare a real build's tiling with the plan, and run it checked",
    .usage = "[JOB.json | FILE | --shape N,...] --tiling FILE [OPTION...]",
    .flags = flags,
    .takes_job = true,
    .max_files = WP_MAX_INPUTS,
    .execute = execute,
    .print = wp_print_check,
};
