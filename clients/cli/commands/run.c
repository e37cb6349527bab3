// The job is planned first, so that a mistake in a file's name or size shows before any time is spent.

#include "clients/c/text.h"
#include "clients/cli/commands/command.h"
#include "clients/cli/compare.h"
#include "clients/cli/files/tensor_output.h"
#include "clients/cli/inputs.h"
#include "clients/cli/view/views.h"

static const wp_flag flags[] = {
    {"out", WP_FLAG_OUTPUTS, "FILE",
     "save an output as .npy, or raw if the name ends in .bin or .raw; repeat for every output, in order "
     "(/dev/null drops one)"},
    {"expect", WP_FLAG_INPUTS, "FILE",
     "compare an output with this .npy or raw file; repeat in output order"},
    {"atol", WP_FLAG_REAL, "X",
     "with --expect, accept a difference of up to atol + rtol * |expected| (default 0)"},
    {"rtol", WP_FLAG_REAL, "X", "the relative part of that tolerance (default 0)"},
    {"checked", WP_FLAG_SWITCH, NULL, "check every device operation, and show the counters and the estimate"},
    {"deadline_ms", WP_FLAG_INTEGER, "N", "fail if the run has not ended after N milliseconds"},
    {"fill", WP_FLAG_TEXT, "NAME",
     "with no file, generate the input: random (default), or a pattern such as ties or nan_mix; `warpool "
     "info` lists the fills"},
    {"seed", WP_FLAG_INTEGER, "N", "seed of the generated input (default 0)"},
    {"range", WP_FLAG_REALS, "LOW,HIGH", "range of a random input"},
    {0},
};

static const char *const generator_keys[] = {"fill", "seed", "range"};

typedef struct {
  wp_session *session;
  wp_inputs inputs;
  json_t *generated;  // the inputs, where no file is named
  int output_count, saved_count, expected_count;
  wp_tensor_view outputs[WP_MAX_OUTPUTS];  // types from the plan, data from the reply
  wp_output saved[WP_MAX_OUTPUTS];
  wp_tensor_file expected[WP_MAX_OUTPUTS];
} run_state;

static const json_t *option(const run_state *run, const char *name) {
  return wp_session_option(run->session, name);
}

static const char *path_at(const run_state *run, const char *flag, int position) {
  return json_string_value(json_array_get(option(run, flag), (size_t)position));
}

static bool check_generator_flags(const run_state *run, wp_error *error) {
  for (int i = 0; i < WP_COUNT(generator_keys) && run->inputs.count > 0; i++) {
    if (option(run, generator_keys[i])) {
      return wp_fail(error, WP_INVALID_ARGUMENT, "--%s is for a generated input; give it or a file, not both",
                     generator_keys[i]);
    }
  }
  return true;
}

static bool check_tolerance(const run_state *run, const char *flag, wp_error *error) {
  if (option(run, flag) && !option(run, "expect"))
    return wp_fail(error, WP_INVALID_ARGUMENT, "--%s is for a comparison; name a file with --expect", flag);
  const double value = json_number_value(option(run, flag));
  return value >= 0 || wp_fail(error, WP_INVALID_ARGUMENT, "--%s is %g; it must be 0 or more", flag, value);
}

static bool read_output_types(run_state *run, const json_t *plan, wp_error *error) {
  const json_t *types = json_object_get(plan, "outputs");
  run->output_count = (int)wp_min((int64_t)json_array_size(types), WP_MAX_OUTPUTS);
  for (int i = 0; i < run->output_count; i++) {
    if (!wp_tensor_type_from_json(json_array_get(types, (size_t)i), &run->outputs[i].type, error))
      return false;
  }
  return true;
}

static bool prepare_saving(run_state *run, wp_error *error) {
  int count = (int)json_array_size(option(run, "out"));
  if (count != 0 && count != run->output_count) {
    return wp_fail(
        error, WP_INVALID_ARGUMENT,
        "--out names %d file%s, and the job has %d output%s; name one for each (/dev/null drops one)", count,
        count == 1 ? "" : "s", run->output_count, run->output_count == 1 ? "" : "s");
  }
  const char *names[WP_MAX_OUTPUTS] = {0};
  for (int i = 0; i < count; i++) names[i] = path_at(run, "out", i);
  run->saved_count = count;
  return wp_outputs_prepare(run->saved, names, count, error);
}

static bool read_expected(run_state *run, wp_error *error) {
  int count = (int)json_array_size(option(run, "expect"));
  if (count > run->output_count) {
    return wp_fail(error, WP_INVALID_ARGUMENT, "--expect names %d files, and the job has only %d output%s",
                   count, run->output_count, run->output_count == 1 ? "" : "s");
  }
  run->expected_count = count;
  for (int i = 0; i < count; i++) {
    const char *path = path_at(run, "expect", i);
    const wp_tensor_type *type = &run->outputs[i].type;
    if (!wp_tensor_file_read(path, &type->shape, &type->dtype, &run->expected[i], error) ||
        !wp_compare_check(type, &run->expected[i].tensor.type, path, error)) {
      return false;
    }
  }
  return true;
}

static bool prepare(run_state *run) {
  if (!wp_inputs_read(run->session, &run->inputs)) return false;
  json_t *plan = wp_session_ask(run->session, "plan", run->session->job);
  if (!plan) return false;
  wp_error error;
  bool ok = check_generator_flags(run, &error) && check_tolerance(run, "atol", &error) &&
            check_tolerance(run, "rtol", &error) && read_output_types(run, plan, &error) &&
            prepare_saving(run, &error) && read_expected(run, &error);
  if (run->inputs.count == 0) run->generated = wp_inputs_generate(plan, run->session->options);
  json_decref(plan);
  return ok || wp_session_fail(run->session, &error);
}

static int wanted_outputs(const run_state *run) { return (int)wp_max(run->saved_count, run->expected_count); }

static warpool_reply *submit(const run_state *run) {
  json_t *params = json_copy(run->session->job);
  json_object_set_new(params, "return", json_string(wanted_outputs(run) ? "tensors" : "digest"));
  if (option(run, "checked")) json_object_set_new(params, "mode", json_string("checked"));
  wp_copy_fields(params, run->session->options, (const char *[]){"deadline_ms", NULL});
  warpool_tensor tensors[WP_MAX_INPUTS];
  size_t count = 0;
  json_object_set_new(params, "inputs",
                      run->generated ? json_incref(run->generated)
                                     : wp_inputs_share(run->session, &run->inputs, tensors, &count));
  warpool_reply *reply = wp_session_call(run->session, "run", params, tensors, count);
  json_decref(params);
  return reply;
}

static bool find_outputs(run_state *run, const warpool_reply *reply, wp_error *error) {
  for (int i = 0; i < wanted_outputs(run); i++) {
    if (!wp_reply_output(reply, i, &run->outputs[i], error)) return false;
  }
  return true;
}

static bool save_outputs(run_state *run, json_t *described, wp_error *error) {
  wp_tensor_header headers[WP_MAX_OUTPUTS];
  for (int i = 0; i < run->saved_count; i++) {
    wp_output *file = &run->saved[i];
    wp_output_hold_tensor(file, &run->outputs[i], &headers[i]);
    json_object_set_new(json_array_get(described, (size_t)i), "file", wp_json_text(file->name));
  }
  return wp_outputs_save(run->saved, run->saved_count, error);
}

// Gives each difference the `core` that wrote its element.
static void add_owners(wp_session *session, json_t *differences) {
  size_t count = json_array_size(differences);
  // A user's kernel shares out its own work.
  if (count == 0 || json_object_get(session->job, "source")) return;
  json_t *elements = json_array();
  for (size_t i = 0; i < count; i++)
    json_array_append(elements, json_object_get(json_array_get(differences, i), "element"));
  json_t *params = json_copy(session->job);
  json_object_set_new(params, "locate", elements);
  json_t *plan = wp_session_ask(session, "plan", params);
  for (size_t i = 0; i < count; i++) {
    json_object_set(json_array_get(differences, i), "core",
                    json_array_get(json_object_get(plan, "owners"), i));
  }
  json_decref(plan);
  json_decref(params);
}

static bool divides(wp_session *session) {
  json_t *row = wp_operator_row(session, wp_text_at(session->job, "op"));
  bool found = json_is_true(json_object_get(row, "divides"));
  json_decref(row);
  return found;
}

// Only the operands tell a flushed subnormal from a wrong quotient, and generated ones travel only if they
// must.
static json_t *compare_output(run_state *run, int position) {
  const wp_tensor_view *output = &run->outputs[position];
  const wp_tensor_view *expected = &run->expected[position].tensor;
  wp_allowance allowance = {.atol = json_number_value(option(run, "atol")),
                            .rtol = json_number_value(option(run, "rtol"))};
  json_t *comparison = wp_compare(output, expected, allowance);
  const bool may_be_flushed = wp_integer_at(comparison, "real") > 0 &&
                              wp_division_flushes(output->type.dtype) && divides(run->session);
  if (!may_be_flushed) return comparison;
  if (run->generated && !wp_inputs_fetch(run->session, run->generated, &run->inputs)) return comparison;
  json_decref(comparison);
  allowance.divided = (wp_tensor_view[]){run->inputs.files[0].tensor, run->inputs.files[1].tensor};
  return wp_compare(output, expected, allowance);
}

static void compare_outputs(run_state *run, json_t *described) {
  for (int i = 0; i < run->expected_count; i++) {
    json_t *comparison = compare_output(run, i);
    json_object_set_new(comparison, "file", wp_json_text(path_at(run, "expect", i)));
    if (wp_integer_at(comparison, "real") > 0) run->session->status = WP_EXIT_FAILED;
    add_owners(run->session, json_object_get(comparison, "differences"));
    json_object_set_new(json_array_get(described, (size_t)i), "comparison", comparison);
  }
}

static void deliver(run_state *run, const warpool_reply *reply, json_t *described) {
  wp_error error;
  if (find_outputs(run, reply, &error) && save_outputs(run, described, &error)) {
    compare_outputs(run, described);
  } else {
    wp_session_fail_saving(run->session, &error);
  }
}

static json_t *execute(wp_session *session) {
  run_state run = {.session = session};
  warpool_reply *reply = prepare(&run) ? submit(&run) : NULL;
  json_t *result = wp_session_result(session, reply);
  if (result) deliver(&run, reply, json_object_get(result, "outputs"));
  warpool_reply_free(reply);
  wp_inputs_close(&run.inputs);
  json_decref(run.generated);
  for (int i = 0; i < run.expected_count; i++) wp_tensor_file_close(&run.expected[i]);
  return result;
}

const wp_command wp_run_command = {
    .name = "run",
    .summary = "Run a job on the virtual device, and save or compare its outputs",
    .usage =
        "[FILE... | --shape N,... | --shapes N,...:N,...] [--out FILE]... [--expect FILE]... [OPTION...]",
    .flags = flags,
    .operands = WP_TAKES_JOB,
    .execute = execute,
    .print = wp_print_run,
};
