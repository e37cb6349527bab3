#include "tests/support/custom_kernel.h"

#include <assert.h>

static bool keep_tiling(wp_plan *plan, wp_error *error) {
  (void)plan, (void)error;
  return true;
}

static wp_tensor_type bytes_type(int64_t bytes) { return (wp_tensor_type){WP_UINT8, {1, {bytes}}}; }

void custom_plan_init(custom_plan *custom, const wp_kernel *kernel, int64_t blocks,
                      const int64_t input_bytes[WP_MAX_INPUTS], int64_t output_bytes) {
  *custom = (custom_plan){.strategy = {.name = "custom", .tile = keep_tiling, .kernel = kernel}};
  static const wp_operator op = {.name = "custom"};
  wp_plan *plan = &custom->plan;
  plan->op = &op;
  wp_plan_summary *summary = &plan->summary;
  for (int i = 0; i < WP_MAX_INPUTS && input_bytes[i]; i++)
    summary->inputs[summary->input_count++] = bytes_type(input_bytes[i]);
  if (output_bytes) summary->outputs[summary->output_count++] = bytes_type(output_bytes);
  wp_error error;
  bool made = wp_device_for(&plan->job, &plan->device, &error) &&
              wp_plan_tile(plan, &custom->strategy, &(wp_override){.block_dim = {true, blocks}}, &error);
  assert(made);
}

wp_range share_evenly(const wp_program *program, int64_t block) {
  int64_t first = program->items * block / program->blocks;
  return (wp_range){first, program->items * (block + 1) / program->blocks - first};
}
