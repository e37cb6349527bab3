// The kernel is compiled first: its parameters say what each operand means, and its headers are inputs too.
#include <stdlib.h>

#include "clients/c/text.h"
#include "clients/cli/commands/command.h"
#include "clients/cli/files/tensor_output.h"
#include "clients/cli/inputs.h"
#include "clients/cli/launch_operands.h"
#include "clients/cli/report/report.h"
#include "clients/cli/view/views.h"
#include "clients/cli/workload/session_jobs.h"

static const wp_flag flags[] = {
    {"entry", WP_FLAG_TEXT, "NAME", "the kernel, with any template arguments (default: the file's only one)"},
    {"I", WP_FLAG_WORDS, "DIR", "also look for headers there; may be repeated"},
    {"D", WP_FLAG_WORDS, "NAME[=VALUE]", "define a macro; may be repeated"},
    {"grid", WP_FLAG_INTEGERS, "N,...", "blocks along x, y and z (default 1)"},
    {"block", WP_FLAG_INTEGERS, "N,...", "a block's threads along x, y and z; not for the mixed form"},
    {"dynamic_ub_bytes", WP_FLAG_INTEGER, "N", "size of the extern __ubuf__ array (default 0)"},
    {"tiling_key", WP_FLAG_UNSIGNED, "N", "what TILING_KEY_IS compares with (default 0)"},
    {"chip", WP_FLAG_TEXT, "NAME", "the chip to emulate (default ascend950)"},
    {"cores", WP_FLAG_INTEGER, "N", "its cores (default: all)"},
    WP_CONSTANTS_FLAG,
    {"deadline_ms", WP_FLAG_INTEGER, "N", "fail if the launch has not ended after N milliseconds"},
    {"checked", WP_FLAG_SWITCH, NULL,
     "check every access, and show the estimate, the counters and the hottest lines; --report implies it"},
    WP_REPORT_FLAG,
    {0},
};

static const char notes[] =
    "Arguments, one for each of the entry's parameters:\n"
    "  FILE                       read-only memory: a .npy tensor, or else raw bytes\n"
    "  random:DTYPE:SHAPE         the same, generated\n"
    "  out:FILE:DTYPE:SHAPE       memory for the kernel to write, saved as FILE\n"
    "  inout:FILE[:RESULT]        a writable copy of FILE, saved only as RESULT\n"
    "  null                       a null pointer\n"
    "  NUMBER                     such as 25088, -1.5, 0xff or true\n";

typedef struct {
  wp_session *session;
  warpool_kernel *kernel;
  wp_launch_operands operands;
  int saved_count;
  wp_output saved[WP_MAX_PARAMETERS];
} launch_state;

static bool compile(launch_state *launch, const char *path) {
  const json_t *given = launch->session->options;
  warpool_compile_options options = {json_string_value(json_object_get(given, "entry")),
                                     wp_json_words(json_object_get(given, "I")),
                                     wp_json_words(json_object_get(given, "D"))};
  char *diagnostics = NULL;
  warpool_error error = {WARPOOL_NO_MEMORY, "no_memory", "memory ran out"};
  if (options.include_dirs && options.defines)
    launch->kernel = warpool_compile(path, &options, &diagnostics, &error);
  if (!launch->kernel) wp_session_fail_compiling(launch->session, &error, diagnostics);
  free(diagnostics);
  free((void *)options.include_dirs);
  free((void *)options.defines);
  return launch->kernel != NULL;
}

static bool prepare_saving(launch_state *launch, wp_error *error) {
  const char *names[WP_MAX_PARAMETERS];
  for (size_t i = 0; i < launch->operands.output_count; i++) {
    const char *path = launch->operands.outputs[i].path;
    if (path) names[launch->saved_count++] = path;
  }
  return wp_outputs_prepare(launch->saved, names, launch->saved_count, error);
}

static bool read_operands(launch_state *launch, const char *path) {
  wp_session *session = launch->session;
  wp_error error;
  if (!compile(launch, path)) {
    wp_session_use_file(session, path, WP_READ, "the source", &error);
    return false;
  }
  const warpool_kernel_info *kernel = warpool_kernel_describe(launch->kernel);
  return (wp_session_use_sources(session, launch->kernel, &error) &&
          wp_launch_operands_read(session, kernel, &launch->operands, &error)) ||
         wp_session_fail(session, &error);
}

static bool prepare(launch_state *launch) {
  wp_session *session = launch->session;
  const char *path = wp_session_file(session, 0);
  if (!path)
    return wp_session_fail_with(session, WP_INVALID_ARGUMENT,
                                "there is no kernel; name its source file, then its arguments");
  wp_session_start_daemon(session);
  const bool is_read = read_operands(launch, path);
  wp_error error;
  // Even after a failure, which --json prints as the result.
  const bool is_apart = wp_session_use_result(session, &error);
  if (!is_read) return false;
  if (!is_apart || !prepare_saving(launch, &error)) return wp_session_fail(session, &error);
  return wp_session_check_output(session, "report");
}

static warpool_reply *submit(const launch_state *launch) {
  wp_session *session = launch->session;
  const wp_launch_operands *operands = &launch->operands;
  bool checked = wp_session_option(session, "report") || wp_session_option(session, "checked");
  json_t *params =
      json_pack("{sO sO si ss ss}", "arguments", operands->arguments, "inputs", operands->inputs, "grid", 1,
                "mode", checked ? "checked" : "fast", "return", launch->saved_count ? "tensors" : "digest");
  wp_copy_fields(params, session->options,
                 (const char *[]){"grid", "block", "dynamic_ub_bytes", "tiling_key", "chip", "cores",
                                  "constants", "deadline_ms", NULL});
  warpool_reply *reply = wp_session_call_kernel(session, launch->kernel, "launch", params, operands->tensors,
                                                operands->file_count);
  json_decref(params);
  return reply;
}

static bool save_outputs(launch_state *launch, const warpool_reply *reply, json_t *described,
                         wp_error *error) {
  wp_tensor_header headers[WP_MAX_PARAMETERS];
  wp_output *file = launch->saved;
  for (size_t i = 0; i < launch->operands.output_count; i++) {
    wp_launch_output *output = &launch->operands.outputs[i];
    json_t *fields = json_array_get(described, i);
    json_object_set_new(fields, "argument", wp_json_text(output->parameter));
    if (!output->path) continue;
    if (!wp_reply_output(reply, (int)i, &output->tensor, error)) return false;
    wp_output_hold_tensor(file++, &output->tensor, &headers[i]);
    json_object_set_new(fields, "file", wp_json_text(output->path));
  }
  return wp_outputs_save(launch->saved, launch->saved_count, error);
}

static bool deliver(launch_state *launch, const warpool_reply *reply, json_t *result) {
  wp_error error;
  if (!save_outputs(launch, reply, json_object_get(result, "outputs"), &error))
    return wp_session_fail_saving(launch->session, &error);
  return wp_report_save(launch->session, "launch", result);
}

static json_t *execute(wp_session *session) {
  launch_state launch = {.session = session};
  warpool_reply *reply = prepare(&launch) ? submit(&launch) : NULL;
  json_t *result = wp_session_result(session, reply);
  if (result) deliver(&launch, reply, result);
  warpool_reply_free(reply);
  wp_launch_operands_close(&launch.operands);
  warpool_kernel_free(launch.kernel);
  return result;
}

const wp_command wp_launch_command = {
    .name = "launch",
    .summary = "Compile your own SIMT kernel, and run, check and profile it",
    .usage = "SOURCE [--entry NAME] [--grid N,...] [--block N,...] [--checked] [OPTION...] [ARGUMENT...]",
    .notes = notes,
    .flags = flags,
    .operands = WP_TAKES_KERNEL,
    .execute = execute,
    .print = wp_print_launch,
};
