#include "emulator/ops/simt_call.h"

#include <assert.h>

static wp_dtype index_type(const wp_plan_summary *summary) {
  for (int i = 0; i < summary->input_count; i++) {
    if (summary->inputs[i].dtype == WP_INT64) return WP_INT64;
  }
  return summary->outputs[summary->output_count - 1].dtype == WP_INT64 ? WP_INT64 : WP_INT32;
}

static wp_bytecode built_in_code(const wp_plan *plan, bool checked) {
  const wp_kernel_build *build = plan->strategy->simt->builds;
  while (build->values != plan->summary.inputs[0].dtype || build->indices != index_type(&plan->summary)) {
    build++;
    assert(build->code.fast.bytes);
  }
  const wp_bytecode_bytes program = checked ? build->code.checked : build->code.fast;
  return wp_bytecode_view(program.bytes, program.size);
}

static wp_simt_tensor *add_tensor(wp_simt_call *call, wp_tensor_use use, int element_bytes, int64_t bytes,
                                  const void *data) {
  wp_simt_request *request = &call->request;
  const int at = request->tensor_count++;
  const char *name = wp_bytecode_text(&request->code, request->code.parameters[at].name);
  call->tensors[at] = (wp_simt_tensor){name, at, use, element_bytes, bytes, (void *)data};
  request->arguments[at] = wp_simt_tensor_pointer(at);
  return &call->tensors[at];
}

static void add_typed(wp_simt_call *call, wp_tensor_use use, const wp_tensor_type *type, const void *data) {
  add_tensor(call, use, wp_dtypes[type->dtype].bytes, wp_tensor_bytes(type), data);
}

void wp_simt_call_init(wp_simt_call *call, const wp_plan *plan, const wp_run_request *run, void *workspace) {
  const wp_plan_summary *summary = &plan->summary;
  *call = (wp_simt_call){{plan->has_source ? plan->source : built_in_code(plan, run->checked), plan->device,
                          run->isa, run->checked, .grid = {plan->block_dim, 1, 1}, .block = {1, 1, 1},
                          .tiling_key = (uint64_t)plan->tiling_key, .tensors = call->tensors}};
  const size_t tiling_bytes = wp_plan_pack_tiling(plan, call->tiling);
  for (int i = 0; i < summary->input_count; i++)
    add_typed(call, WP_USE_READ, &summary->inputs[i], run->inputs[i]);
  for (int i = 0; i < summary->output_count; i++)
    add_typed(call, WP_USE_OUT, &summary->outputs[i], run->outputs[i]);
  add_tensor(call, WP_USE_IN_OUT, 1, plan->program.workspace_bytes, workspace);
  wp_simt_tensor *tiling =
      add_tensor(call, WP_USE_READ, sizeof call->tiling[0], (int64_t)tiling_bytes, call->tiling);
  tiling->is_tiling = true;
  if (plan->has_source) return;
  call->request.launch_bound = (int)plan->threads;
  if (plan->strategy->simt->adjust) plan->strategy->simt->adjust(plan, call);
}
