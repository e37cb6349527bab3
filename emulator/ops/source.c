#include "emulator/ops/source.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "emulator/device/simt/launch.h"
#include "emulator/ops/simt_call.h"

size_t wp_source_bytes(const wp_job_source *source) { return (size_t)wp_round_up((int64_t)source->size, 8); }

bool wp_source_copy(wp_plan *plan, const wp_job_source *source, void *room, wp_error *error) {
  plan->has_source = source->given;
  plan->summary.source_bytes = (int64_t)wp_source_bytes(source);
  plan->summary.awaits_source = source->given && !source->bytes;
  if (!source->bytes) return true;
  memcpy(room, source->bytes, source->size);
  return wp_bytecode_open(room, source->size, &plan->source, error);
}

bool wp_source_force(const wp_plan *plan, const wp_strategy **forced, wp_error *error) {
  if (!plan->has_source) return true;
  const wp_strategy *const *strategies = plan->planner->strategies;
  while (*strategies && !(*strategies)->simt) strategies++;
  if (!*strategies) {
    const char *lacking = wp_chip_lacks(plan->device.chip, WP_UNIT_SIMT);
    if (lacking) {
      wp_error_set(error, WP_INVALID_ARGUMENT,
                   "source is given, but chip is %s, which has no %s to run it on", plan->device.chip->name,
                   lacking);
    } else {
      wp_error_set(error, WP_INVALID_ARGUMENT,
                   "source is given, but op is %s, which has no SIMT kernel to replace", plan->op->name);
    }
    wp_mark_unavailable(error, "source");
    return false;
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
  wp_error_set(
      error, WP_INVALID_ARGUMENT,
      "source's entry %.64s takes %u parameters, %u of them pointers; for %s it must take %u pointers: ",
      entry, code->header->parameter_count, pointers, plan->op->name, wanted);
  for (int i = 0; i < summary->input_count + summary->output_count; i++)
    wp_error_append(error, "%s, ", plan->op->kernel_tensors[i]);
  wp_error_append(error, "workspace, tiling");
  return false;
}

static bool can_launch(const wp_plan *plan, bool checked, wp_error *error) {
  wp_simt_call call;
  wp_simt_launch launch;
  wp_simt_call_init(&call, plan, &(wp_run_request){.checked = checked}, NULL);
  return wp_simt_launch_plan(&launch, &call.request, 1, error);
}

bool wp_source_check(const wp_plan *plan, wp_error *error) {
  if (!plan->has_source || plan->summary.awaits_source) return true;
  if (!check_entry(plan, &plan->source, error)) return false;
  if (!plan->strategy->simt) return true;  // the job is empty
  return can_launch(plan, false, error) && can_launch(plan, true, error);
}

static void write_macro(const char *tensor, wp_dtype dtype, wp_writer *out) {
  wp_word name;
  snprintf(name, sizeof name, "DTYPE_%s", tensor);
  for (char *letter = name; *letter; letter++) *letter = (char)toupper((unsigned char)*letter);
  out->text(out, name, wp_dtypes[dtype].in_kernels);
}

void wp_source_write(const wp_plan *plan, wp_writer *out) {
  if (!plan->has_source) return;
  const wp_plan_summary *summary = &plan->summary;
  const wp_bytecode *code = &plan->source;
  const char *const *tensor = plan->op->kernel_tensors;
  out->begin_map(out, "source");
  if (!summary->awaits_source) out->text(out, "entry", wp_bytecode_text(code, code->header->name));
  out->begin_map(out, "defines");
  for (int i = 0; i < summary->input_count; i++) write_macro(*tensor++, summary->inputs[i].dtype, out);
  for (int i = 0; i < summary->output_count; i++) write_macro(*tensor++, summary->outputs[i].dtype, out);
  out->end(out);
  out->end(out);
}
