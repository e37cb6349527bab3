#include "clients/cli/commands/command.h"
#include "clients/cli/emit_tiling.h"
#include "clients/cli/inputs.h"
#include "clients/cli/view/table.h"
#include "clients/cli/view/views.h"

static const wp_flag flags[] = {WP_EMIT_TILING_FLAG("the tiling"), {0}};

static json_t *execute(wp_session *session) {
  json_t *plan = wp_inputs_describe(session) ? wp_session_ask(session, "plan", session->job) : NULL;
  if (plan) wp_emit_tiling(session, plan);
  return plan;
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
    .operands = WP_TAKES_JOB,
    .execute = execute,
    .print = print,
};
