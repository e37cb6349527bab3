// Any 2-D job can be written in 3-D, at depth 1. One that names what only that operator has is told how.
#include "emulator/ops/pool/pool.h"

static bool has_strategy(const wp_planner *const *planners, const char *name) {
  for (; *planners; planners++) {
    if (wp_planner_find(*planners, name)) return true;
  }
  return false;
}

static bool has_rule(const wp_planner *const *planners, const wp_job_key *key) {
  for (; *planners; planners++) {
    wp_rules rules = (*planners)->rules;
    if (wp_rule_at(&rules, key)->given) return true;
  }
  return false;
}

static bool has_depth_field(const wp_fields *tiling) {
  static const char *const depths[] = {"dInput", "dInDim"};
  for (int i = 0; i < tiling->count; i++) {
    if (wp_name_find(WP_NAMES(depths), tiling->fields[i].name) >= 0) return true;
  }
  return false;
}

static bool find_3d_name(const wp_job *job, wp_note *name) {
  if (job->strategy[0] && has_strategy(wp_max_pool_planners, job->strategy) &&
      !has_strategy(wp_max_pool2d_planners, job->strategy))
    return wp_verdict(true, name, "the strategy %s", job->strategy);
  for (int row = 0; row < wp_rule_keys.count; row++) {
    const wp_job_key *key = wp_key_at(wp_rule_keys, row);
    if (wp_job_gives(job, key) && has_rule(wp_max_pool_planners, key) &&
        !has_rule(wp_max_pool2d_planners, key))
      return wp_verdict(true, name, "rules.%s", key->name);
  }
  if (job->override.tile_elements.given) return wp_verdict(true, name, "override.tile_elements");
  return has_depth_field(&job->tiling) && wp_verdict(true, name, "tiling data with a depth");
}

static void append_with_depth(wp_error *error, const char *key, const wp_list *list, int64_t depth) {
  if (!list->given || list->count == 0) return;
  const int64_t values[WP_AXES] = {depth, list->values[0], list->values[list->count - 1]};
  wp_error_append(error, ", %s %s", key, wp_format_list(values, WP_AXES).text);
}

bool wp_max_pool2d_screen(const wp_plan *plan, wp_error *error) {
  const wp_job *job = &plan->job;
  wp_note name;
  if (!find_3d_name(job, &name)) return true;
  // Not an invalid argument, which would keep a sweep from the rest of its file.
  (void)wp_illegal(
      error, "strategy",
      "op is max_pool2d, but only max_pool3d has %s; write the job with op max_pool3d, a depth of 1 "
      "before H in the shape",
      name.text);
  append_with_depth(error, "kernel_size", &job->kernel_size, 1);
  append_with_depth(error, "stride", &job->stride, 1);
  append_with_depth(error, "padding", &job->padding, 0);
  append_with_depth(error, "dilation", &job->dilation, 1);
  if (job->data_format[0]) wp_error_append(error, ", and data_format NCDHW for NCHW, or NDHWC for NHWC");
  wp_mark_unavailable(error, "op");
  return false;
}
