#include <limits.h>

#include "clients/c/files/contents.h"
#include "clients/c/json.h"
#include "clients/c/workload/text_file.h"
#include "clients/cli/commands/command.h"
#include "clients/cli/inputs.h"
#include "clients/cli/view/check_report.h"

static const wp_flag flags[] = {
    {"tiling", WP_FLAG_INPUT, "FILE", "what a real build produced: its log, a fault report, or the struct"},
    {"tiling_line", WP_FLAG_INTEGER, "N", "the line of the launch to check, where the log has several"},
    {0},
};

static bool read_flags(const wp_session *session, warpool_tiling *tiling, wp_error *error) {
  if (json_object_get(session->job, "source")) {
    return wp_fail(error, WP_INVALID_ARGUMENT,
                   "check does not take source, since it speaks for the vendor's kernel; use run --checked");
  }
  tiling->name = json_string_value(json_object_get(session->options, "tiling"));
  if (!tiling->name)
    return wp_fail(error, WP_INVALID_ARGUMENT, "--tiling is missing; name a log or a binary struct");
  const json_t *line = json_object_get(session->options, "tiling_line");
  tiling->line = (int)json_integer_value(line);
  return !line ||
         wp_check_range("--tiling-line", json_integer_value(line), 1, INT_MAX, WP_INVALID_ARGUMENT, error);
}

static json_t *ask(wp_session *session, const warpool_tiling *tiling) {
  wp_inputs inputs = {0};
  warpool_reply *reply = wp_inputs_read(session, &inputs)
                             ? wp_session_check(session, tiling, inputs.tensors, inputs.count)
                             : NULL;
  json_t *result = wp_session_result(session, reply);
  warpool_reply_free(reply);
  wp_inputs_close(&inputs);
  if (json_object_get(session->failure, "candidates")) {
    json_object_set_new(
        session->failure, "message",
        json_sprintf("%s; pick one with --tiling-line", wp_text_at(session->failure, "message")));
  }
  return result;
}

static json_t *execute(wp_session *session) {
  warpool_tiling tiling = {0};
  wp_contents file;
  wp_error error;
  if (!read_flags(session, &tiling, &error) ||
      !(wp_contents_read(tiling.name, WARPOOL_MAX_TILING_BYTES + 1, &file, &error) ||
        wp_fail_at(tiling.name, 0, &error))) {
    wp_session_fail(session, &error);
    return NULL;
  }
  tiling.data = file.data;
  tiling.bytes = file.bytes;
  json_t *result = ask(session, &tiling);
  wp_contents_free(&file);
  if (result) session->status = json_is_true(json_object_get(result, "clean")) ? WP_EXIT_OK : WP_EXIT_FAILED;
  return result;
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
