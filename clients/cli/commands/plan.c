#include "clients/cli/commands/command.h"
#include "clients/cli/inputs.h"
#include "clients/cli/view/table.h"

static json_t *execute(wp_session *session) {
  return wp_inputs_describe(session) ? wp_session_ask(session, "plan", session->job) : NULL;
}

const wp_command wp_plan_command = {
    .name = "plan",
    .summary = "Show a job's strategy and tiling, and why they were chosen",
    .usage = "[FILE... | --shape N,... | --shapes N,...:N,...] [OPTION...]",
    .takes_job = true,
    .max_files = WP_MAX_INPUTS,
    .execute = execute,
    .print = wp_print_fields,
};
