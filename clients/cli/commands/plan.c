#include "clients/cli/commands/command.h"
#include "clients/cli/inputs.h"
#include "clients/cli/tiling/tiling_file.h"
#include "clients/cli/view/table.h"

static const wp_flag flags[] = {
    {"emit_tiling", WP_FLAG_OUTPUT, "FILE",
     "save the tiling as the binary struct that the vendor's kernel takes"},
    {0},
};

static bool emit_tiling(const wp_session *session, const json_t *plan, wp_error *error) {
  const char *path = json_string_value(json_object_get(session->options, "emit_tiling"));
  if (!path) return true;
  json_t *tiling = json_object_get(plan, "tiling");
  if (json_object_get(session->job, "shapes") || json_object_size(tiling) == 0)
    return wp_fail(error, WP_INVALID_ARGUMENT, "--emit-tiling needs a pooling job that has outputs");
  return wp_tiling_file_write(path, tiling, error);
}

static json_t *execute(wp_session *session) {
  json_t *plan = wp_inputs_describe(session) ? wp_session_ask(session, "plan", session->job) : NULL;
  wp_error error;
  if (!plan || emit_tiling(session, plan, &error)) return plan;
  wp_session_fail(session, &error);
  json_decref(plan);
  return NULL;
}

const wp_command wp_plan_command = {
    .name = "plan",
    .summary = "Show a job's strategy and tiling, and why they were chosen",
    .usage = "[FILE... | --shape N,... | --shapes N,...:N,...] [OPTION...]",
    .flags = flags,
    .takes_job = true,
    .max_files = WP_MAX_INPUTS,
    .execute = execute,
    .print = wp_print_fields,
};
