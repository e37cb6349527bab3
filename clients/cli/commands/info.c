#include "clients/cli/commands/command.h"
#include "clients/cli/view/table.h"

static json_t *execute(wp_session *session) { return wp_session_ask(session, "info", NULL); }

const wp_command wp_info_command = {
    .name = "info",
    .summary = "Show the daemon's version, chips, operators, strategies and limits",
    .usage = "[OPTION...]",
    .execute = execute,
    .print = wp_print_fields,
};
