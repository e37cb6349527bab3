#include <limits.h>

#include <string.h>
#include "clients/c/files/contents.h"
#include "clients/c/workload/text_file.h"
#include "clients/cli/commands/command.h"
#include "clients/cli/inputs.h"
#include "clients/cli/view/views.h"

static const wp_flag flags[] = {
    {"tiling", WP_FLAG_INPUT, "FILE",
     "what a real build produced: its log, a fault report, or the struct as bytes, numbers or JSON; for a "
     "910B's, add --chip"},
    {"tiling_line", WP_FLAG_INTEGER, "N", "the line of the launch to check, where the log has several"},
    {0},
};

static bool read_flags(const wp_session *session, warpool_tiling *tiling, wp_error *error) {
  if (json_object_get(session->job, "source")) {
    return wp_fail(error, WP_INVALID_ARGUMENT,
                   "check does not take source, since it speaks for the vendor's kernel; use run --checked");
  }
  tiling->name = wp_session_text(session, "tiling");
  if (!tiling->name)
    return wp_fail(error, WP_INVALID_ARGUMENT, "--tiling is missing; name a log or a binary struct");
  const json_t *line = wp_session_option(session, "tiling_line");
  tiling->line = (int)json_integer_value(line);
  return !line ||
         wp_check_range("--tiling-line", json_integer_value(line), 1, INT_MAX, WP_INVALID_ARGUMENT, error);
}

static bool found_no_tiling(const char *message) {
  return strstr(message, "no line logs a tiling") || strstr(message, "the structs are");
}

// The library's words name no flags.
static void suggest_flag(wp_session *session) {
  const char *message = wp_session_failure_message(session);
  if (json_object_get(session->failure, "candidates")) {
    wp_session_reword_failure(session, "%s; pick one with --tiling-line", message);
  } else if (found_no_tiling(message) && !json_object_get(session->job, "chip")) {
    wp_session_reword_failure(session, "%s; if it is another chip's, name that, as in --chip ascend910b",
                              message);
  }
}

static json_t *ask(wp_session *session, const warpool_tiling *tiling) {
  wp_inputs inputs = {0};
  warpool_reply *reply = wp_inputs_read(session, &inputs)
                             ? wp_session_check(session, tiling, inputs.tensors, inputs.count)
                             : NULL;
  json_t *result = wp_session_result(session, reply);
  warpool_reply_free(reply);
  wp_inputs_close(&inputs);
  if (!result) suggest_flag(session);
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
  if (result && !json_is_true(json_object_get(result, "clean"))) session->status = WP_EXIT_FAILED;
  return result;
}

const wp_command wp_check_command = {
    .name = "check",
    .summary = "Compare a real build's tiling with the plan, find its hazards, and run it checked",
    .usage = "[FILE... | --shape N,...] --tiling FILE [OPTION...]",
    .flags = flags,
    .operands = WP_TAKES_JOB,
    .execute = execute,
    .print = wp_print_check,
};
