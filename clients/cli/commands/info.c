#include "clients/cli/commands/command.h"
#include "clients/cli/view/table.h"
#include "emulator/base/numbers.h"

static json_t *execute(wp_session *session) { return wp_session_ask(session, "info", NULL); }

// What is there for programs would make the table of operators too wide to read.
static void print(FILE *out, json_t *info) {
  static const char *const hidden[] = {"roles", "keys", "shape_key", "divides"};
  size_t at;
  json_t *row;
  json_array_foreach(json_object_get(info, "operators"), at, row) {
    for (int i = 0; i < WP_COUNT(hidden); i++) json_object_del(row, hidden[i]);
  }
  wp_print_fields(out, info);
}

const wp_command wp_info_command = {
    .name = "info",
    .summary = "Show the daemon's version, chips, operators, strategies and limits",
    .usage = "[OPTION...]",
    .execute = execute,
    .print = print,
};
