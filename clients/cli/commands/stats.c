#include "clients/cli/commands/command.h"
#include "clients/cli/view/figures.h"
#include "clients/cli/view/table.h"

static json_t *execute(wp_session *session) { return wp_session_ask(session, "stats", NULL); }

static void print_latencies(FILE *out, const char *heading, json_t *groups) {
  static const char *const columns[] = {"mean", "p50", "p90", "p99", "p999", "max"};
  if (json_object_size(groups) == 0) return;
  json_t *titles = json_pack("[ss]", heading, "count");
  for (int i = 0; i < WP_COUNT(columns); i++) json_array_append_new(titles, json_string(columns[i]));
  json_t *rows = json_pack("[o]", titles);
  const char *name;
  json_t *group;
  json_object_foreach(groups, name, group) {
    json_t *row = json_pack("[ss]", name, wp_format_count(wp_integer_at(group, "count")).text);
    for (int i = 0; i < WP_COUNT(columns); i++) {
      double us = wp_real_at(json_object_get(group, "latency_us"), columns[i]);
      json_array_append_new(row, json_string(wp_format_time(us).text));
    }
    json_array_append_new(rows, row);
  }
  fputc('\n', out);
  wp_print_table(out, 0, rows);
}

static void print(FILE *out, json_t *stats) {
  json_t *rest = json_copy(stats);
  json_object_del(rest, "strategies");
  json_object_del(rest, "errors");
  wp_print_fields(out, rest);
  json_decref(rest);
  print_latencies(out, "strategy", json_object_get(stats, "strategies"));
  print_latencies(out, "error", json_object_get(stats, "errors"));
}

const wp_command wp_stats_command = {
    .name = "stats",
    .summary = "Show a running daemon's queue, memory, and latencies by strategy and error",
    .usage = "[--server ADDRESS] [OPTION...]",
    .execute = execute,
    .print = print,
};
