// Tiling data that a job states outright, such as what a real build produced.
#include "emulator/ops/plan.h"

// Kernels trust the fields that describe the job, so only the planner's choices may differ.
static bool impose_word(wp_plan *plan, wp_placed_field field, int element, int64_t value, wp_error *error) {
  int64_t *word = &plan->tiling[field.offset / sizeof plan->tiling[0] + (size_t)element];
  if (value == *word) return true;
  wp_note name;
  wp_note_set(&name, field.length ? "%s[%d]" : "%s", field.name, element);
  if (!wp_form_chooses(plan->form, field)) {
    return wp_illegal(error, "other_job",
                      "tiling.%s is %ld, but this job's is %ld; the tiling is for another job", name.text,
                      value, *word);
  }
  if (field.type != WP_FIELD_UNSIGNED && (value < 0 || value > WP_MAX_TENSOR_BYTES))
    return wp_illegal(error, "unrunnable", "tiling.%s is %ld; it must be from 0 to 2^56", name.text, value);
  *word = value;
  return true;
}

static bool impose_field(wp_plan *plan, const wp_field *given, wp_error *error) {
  const int number = wp_name_find(plan->tiling_fields, given->name);
  if (number < 0) {
    wp_error_set(error, WP_INVALID_ARGUMENT, "tiling has %s, which is no field of %s", given->name,
                 plan->strategy->name);
    const char *nearest = wp_name_nearest(plan->tiling_fields, given->name);
    if (nearest) wp_error_append(error, "; did you mean %s?", nearest);
    return false;
  }
  const wp_placed_field field = wp_form_field(plan->form, number);
  if (given->length && !field.length)
    return wp_fail(error, WP_INVALID_ARGUMENT, "tiling.%s is a list; it must be an integer", given->name);
  if (given->length != field.length)
    return wp_fail(error, WP_INVALID_ARGUMENT, "tiling.%s must be a list of %d integers", given->name,
                   field.length);
  const int64_t *words = wp_field_words(&plan->job.tiling, given);
  for (int element = 0; element < wp_max(field.length, 1); element++) {
    if (!impose_word(plan, field, element, words[element], error)) return false;
  }
  return true;
}

bool wp_plan_impose(wp_plan *plan, wp_error *error) {
  const wp_fields *fields = &plan->job.tiling;
  for (int i = 0; i < fields->count; i++) {
    if (!impose_field(plan, &fields->fields[i], error)) return false;
  }
  if (!plan->strategy->adopt(plan) || plan->block_dim < 1 || plan->block_dim > WP_MAX_BLOCKS) {
    return wp_illegal(error, "unrunnable",
                      "the tiling cannot be launched: it has a size or count of 0, offsets beyond any "
                      "memory, over %d blocks, or a barrier of more blocks than cores",
                      WP_MAX_BLOCKS);
  }
  plan->fault.name = "imposed";
  wp_note_set(&plan->fault, "tiling is given, and may be wrong");
  return true;
}
