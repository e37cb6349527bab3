#include "emulator/ops/source.h"

#include <string.h>

#include "emulator/device/simt/launch.h"
#include "emulator/ops/simt_call.h"

static size_t room_for(wp_bytecode_bytes program) { return (size_t)wp_round_up((int64_t)program.size, 8); }

size_t wp_source_bytes(const wp_kernel_code *source) {
  return source ? room_for(source->fast) + room_for(source->checked) : 0;
}

static bool copy_program(wp_bytecode_bytes program, char *room, wp_bytecode *code, wp_error *error) {
  if (program.size) memcpy(room, program.bytes, program.size);
  return wp_bytecode_open(room, program.size, code, error);
}

bool wp_source_copy(wp_plan *plan, const wp_kernel_code *source, void *room, wp_error *error) {
  plan->has_source = source != NULL;
  return !source ||
         (copy_program(source->fast, room, &plan->source[false], error) &&
          copy_program(source->checked, (char *)room + room_for(source->fast), &plan->source[true], error));
}

bool wp_source_force(const wp_plan *plan, const wp_strategy **forced, wp_error *error) {
  if (!plan->has_source) return true;
  const wp_strategy *const *strategies = plan->planner->strategies;
  while (*strategies && !(*strategies)->simt) strategies++;
  if (!*strategies) {
    return wp_fail(error, WP_INVALID_ARGUMENT,
                   "source is given, but op is %s, which has no SIMT kernel to replace", plan->op->name);
  }
  if (*forced && *forced != *strategies) {
    return wp_fail(error, WP_INVALID_ARGUMENT, "source is given, but strategy is %s; it must be %s or auto",
                   (*forced)->name, (*strategies)->name);
  }
  *forced = *strategies;
  return true;
}

static bool check_entry(const wp_plan *plan, const wp_bytecode *code, wp_error *error) {
  const wp_plan_summary *summary = &plan->summary;
  const char *entry = wp_bytecode_text(code, code->header->name);
  if (!code->header->is_mixed) {
    return wp_fail(
        error, WP_INVALID_ARGUMENT,
        "source's entry %.64s is not in the mixed form; it must start its threads with asc_vf_call", entry);
  }
  const uint32_t wanted = (uint32_t)(summary->input_count + summary->output_count + 2);
  uint32_t pointers = 0;
  for (uint32_t i = 0; i < code->header->parameter_count; i++) pointers += code->parameters[i].is_pointer;
  if (code->header->parameter_count == wanted && pointers == wanted) return true;
  return wp_fail(
      error, WP_INVALID_ARGUMENT,
      "source's entry %.64s takes %u parameters, %u of them pointers; for %s it must take %u pointers: "
      "%d for inputs, %d for outputs, workspace and tiling",
      entry, code->header->parameter_count, pointers, plan->op->name, wanted, summary->input_count,
      summary->output_count);
}

bool wp_source_check(const wp_plan *plan, wp_error *error) {
  for (int checked = 0; plan->has_source && checked <= 1; checked++) {
    if (!check_entry(plan, &plan->source[checked], error)) return false;
    if (!plan->strategy->simt) continue;  // the job is empty
    wp_simt_call call;
    wp_simt_launch launch;
    wp_simt_call_init(&call, plan, &(wp_run_request){.checked = checked}, NULL);
    if (!wp_simt_launch_plan(&launch, &call.request, 1, error)) return false;
  }
  return true;
}
