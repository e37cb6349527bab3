#include <string.h>
#include <strings.h>

#include "clients/c/workload/json_records.h"
#include "clients/cli/commands/command.h"
#include "clients/cli/inputs.h"
#include "clients/cli/operator.h"
#include "clients/cli/tiling/tiling_file.h"
#include "clients/cli/view/check_report.h"
#include "clients/cli/view/figures.h"
#include "clients/cli/view/table.h"

static const wp_flag flags[] = {
    {"tiling", WP_FLAG_INPUT, "FILE", "what a real build produced: its log, or the binary struct"},
    {0},
};

typedef struct {
  wp_session *session;
  const char *path;
  json_t *description;  // of the operator
  wp_file_forms forms;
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
  if (json_object_get(check->session->job, "source")) {
    wp_error_set(&error, WP_INVALID_ARGUMENT,
                 "check does not take source, since it speaks for the vendor's kernel; use run --checked");
    return wp_session_fail(check->session, &error);
  }
  if (!check->path) {
    wp_error_set(&error, WP_INVALID_ARGUMENT, "--tiling is missing; name a log or a binary struct");
    return wp_session_fail(check->session, &error);
  }
  check->description = wp_operator_forms(check->session, "check", &check->forms);
  if (!check->description) return false;
  if (!wp_tiling_file_read(check->path, &check->forms, &check->file, &error))
    return refuse_file(check, &error);
  const char *revision = check->file.form->revision;
  const char *stated = wp_text_at(check->session->job, "revision");
  if (*stated && strcasecmp(stated, revision) != 0) {
    wp_error_set(&error, WP_INVALID_ARGUMENT, "this tiling of %s is of revision %s, but the job's is %.32s",
                 check->file.form->strategy, revision, stated);
    return refuse_file(check, &error);
  }
  json_object_set_new(check->session->job, "revision", json_string(revision));
  return true;
}

static bool make_plan(checking *check) {
  json_t *job = check->session->job;
  json_object_del(job, "tiling");
  check->plan = wp_session_ask(check->session, "plan", job);
  if (!check->plan) return false;
  const char *planned = wp_text_at(check->plan, "strategy");
  check->result = json_pack("{ss ss ss}", "revision", wp_text_at(check->plan, "revision"), "strategy",
                            check->file.form->strategy, "planned_strategy", planned);
  wp_copy_fields(check->result, check->plan, (const char *[]){"vendor_modelled", "note", "planned_as", NULL});
  if (strcmp(planned, check->file.form->strategy) == 0) return true;
  json_object_set_new(job, "strategy", json_string(check->file.form->strategy));
  json_object_del(job, "override");
  json_decref(check->plan);
  check->plan = wp_session_ask(check->session, "plan", job);
  return check->plan != NULL;
}

// A plan for another device is the likeliest cause of differences.
static json_t *device_hints(const checking *check) {
  json_t *hints = json_array();
  const char *key;
  json_t *name;
  json_object_foreach(json_object_get(check->file.form->log, "device"), key, name) {
    json_int_t logged = wp_integer_at(check->file.logged, json_string_value(name));
    json_int_t own = wp_integer_at(check->plan, key);
    if (logged == 0 || logged == own) continue;
    json_array_append_new(hints, json_sprintf("the log's %s is %lld, but the job's %s is %lld",
                                              json_string_value(name), logged, key, own));
  }
  return hints;
}

static bool compare_fields(checking *check) {
  json_t *planned = json_object_get(check->plan, "tiling");
  wp_error error;
  if (json_object_size(planned) == 0) {
    wp_error_set(&error, WP_INVALID_ARGUMENT,
                 "check needs a job that has outputs; an empty one has no tiling");
    return wp_session_fail(check->session, &error);
  }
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
    json_object_set_new(params, "inputs", wp_inputs_generate(check->plan, session->options));
  }
  warpool_reply *reply = wp_session_call(session, "run", params, check->inputs.tensors, check->inputs.count);
  json_t *result = wp_session_result(session, reply);
  json_t *outputs = json_incref(json_object_get(result, "outputs"));
  json_decref(result);
  warpool_reply_free(reply);
  json_decref(params);
  return outputs;
}

// Moves a failure of that code into the result.
static bool adopt_failure(const checking *check, wp_code code, const char *key) {
  wp_session *session = check->session;
  if (strcmp(wp_text_at(session->failure, "code"), wp_code_names[code]) != 0) return false;
  json_object_set_new(check->result, key, session->failure);
  session->failure = NULL;
  return true;
}

// A fault or a refusal of the tiling is a finding, and no failure of the command.
static bool adopt_fault(const checking *check) {
  return adopt_failure(check, WP_DEVICE_FAULT, "fault") || adopt_failure(check, WP_ILLEGAL_TILING, "fault");
}

// A run executes the kernel without its defects, so only the plan of the given tiling shows those.
static bool review_tiling(const checking *check) {
  json_object_update_new(check->result, json_pack("{s[] s[]}", "hazards", "unread_fields"));
  json_t *params = json_copy(check->session->job);
  json_object_set(params, "tiling", check->fields);
  json_t *plan = wp_session_ask(check->session, "plan", params);
  json_decref(params);
  if (!plan) return adopt_fault(check);
  wp_copy_fields(check->result, plan, (const char *[]){"hazards", "unread_fields", NULL});
  json_decref(plan);
  return true;
}

// The jobs that wrap an index are huge. Their hazard settles the verdict, even where they cannot be run.
static bool excuse_run(const checking *check) {
  return wp_check_is_spoiled(check->result) && adopt_failure(check, WP_TOO_LARGE, "not_run");
}

static bool compare_runs(const checking *check) {
  if (json_object_get(check->result, "fault")) return true;
  json_t *given = run(check, check->fields);
  if (!given) return adopt_fault(check) || excuse_run(check);
  json_t *planned = run(check, NULL);
  bool ran = planned != NULL;
  json_object_set_new(check->result, "outputs_equal", json_boolean(json_equal(given, planned)));
  json_decref(given);
  json_decref(planned);
  return ran;
}

static bool is_clean(const json_t *result) {
  return !wp_check_is_spoiled(result) && json_is_true(json_object_get(result, "outputs_equal")) &&
         json_array_size(json_object_get(result, "differences")) == 0 &&
         json_equal(json_object_get(result, "strategy"), json_object_get(result, "planned_strategy"));
}

static json_t *execute(wp_session *session) {
  checking check = {session, json_string_value(json_object_get(session->options, "tiling"))};
  bool ok = read_file(&check) && wp_inputs_read(session, &check.inputs) && make_plan(&check) &&
            compare_fields(&check) && review_tiling(&check) && compare_runs(&check);
  wp_tiling_file_free(&check.file);
  wp_inputs_close(&check.inputs);
  json_decref(check.description);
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
    .summary = "Compare a real build's tiling with the plan, find its hazards, and run it checked",
    .usage = "[JOB.json | FILE | --shape N,...] --tiling FILE [OPTION...]",
    .flags = flags,
    .takes_job = true,
    .max_files = WP_MAX_INPUTS,
    .execute = execute,
    .print = wp_print_check,
};
