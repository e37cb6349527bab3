#include "clients/cli/commands/command.h"
#include "clients/cli/inputs.h"
#include "clients/cli/operator.h"
#include "clients/cli/tiling/tiling_file.h"
#include "clients/cli/view/profile_report.h"
#include "clients/cli/view/table.h"

static const wp_flag flags[] = {
    {"emit_tiling", WP_FLAG_OUTPUT, "FILE",
     "save the tiling as the binary struct that the vendor's kernel takes"},
    {0},
};

static bool emit_tiling(wp_session *session, const json_t *plan) {
  const char *path = json_string_value(json_object_get(session->options, "emit_tiling"));
  if (!path) return true;
  wp_file_forms forms;
  json_t *description = wp_operator_forms(session, "--emit-tiling", &forms);
  if (!description) return false;
  json_decref(description);
  json_t *tiling = json_object_get(plan, "tiling");
  wp_error error;
  wp_error_set(&error, WP_INVALID_ARGUMENT, "--emit-tiling needs a job that has outputs");
  return (json_object_size(tiling) > 0 && wp_tiling_file_write(path, tiling, &error)) ||
         wp_session_fail(session, &error);
}

static json_t *execute(wp_session *session) {
  json_t *plan = wp_inputs_describe(session) ? wp_session_ask(session, "plan", session->job) : NULL;
  if (!plan || emit_tiling(session, plan)) return plan;
  json_decref(plan);
  return NULL;
}

static void print(FILE *out, json_t *plan) {
  json_t *shown = json_copy(plan);
  wp_name_users_kernel(shown, plan);
  wp_print_fields(out, shown);
  json_decref(shown);
}

const wp_command wp_plan_command = {
    .name = "plan",
    .summary = "Show a job's strategy and tiling, and why they were chosen",
    .usage = "[FILE... | --shape N,... | --shapes N,...:N,...] [OPTION...]",
    .flags = flags,
    .takes_job = true,
    .max_files = WP_MAX_INPUTS,
    .execute = execute,
    .print = print,
};
