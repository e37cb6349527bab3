// A plan as a reply.
#include <stdio.h>

#include "emulator/ops/catalog.h"
#include "emulator/ops/source.h"

static void write_considered(const wp_plan *plan, wp_writer *out) {
  out->begin_list(out, "considered");
  for (int i = 0; i < plan->considered_count; i++) {
    out->begin_map(out, NULL);
    out->text(out, "strategy", plan->considered[i].name);
    out->boolean(out, "taken", plan->considered[i].name == plan->strategy->name);
    out->text(out, "reason", plan->considered[i].text);
    out->end(out);
  }
  out->end(out);
}

static void write_types(const char *key, const wp_tensor_type *types, int count, wp_writer *out) {
  out->begin_list(out, key);
  for (int i = 0; i < count; i++) {
    const wp_tensor_type *type = &types[i];
    out->begin_map(out, NULL);
    out->text(out, "dtype", wp_dtypes[type->dtype].name);
    wp_write_integers(out, "shape", type->shape.dims, type->shape.rank);
    out->end(out);
  }
  out->end(out);
}

static void write_key(const wp_job *job, const wp_job_key *key, wp_writer *out) {
  wp_job_write_keys(job, (wp_names){key, sizeof *key, 1}, out);
}

void wp_plan_write(const wp_plan *plan, wp_writer *out) {
  const wp_shape *out_shape = &plan->summary.outputs[0].shape;
  if (plan->job.name[0]) out->text(out, "name", plan->job.name);
  out->text(out, "op", plan->op->name);
  out->text(out, "revision", wp_revision_names[plan->planner->revision]);
  out->text(out, "chip", plan->device.chip->name);
  out->integer(out, "cores", plan->device.cores);
  out->integer(out, "ub_bytes", plan->device.ub_bytes);
  wp_write_integers(out, "out_shape", out_shape->dims, out_shape->rank);
  write_types("inputs", plan->summary.inputs, plan->summary.input_count, out);
  wp_operator_write_roles(plan->op, out);
  write_types("outputs", plan->summary.outputs, plan->summary.output_count, out);
  out->text(out, "strategy", plan->strategy->name);
  wp_source_write(plan, out);
  out->integer(out, "tiling_key", plan->tiling_key);
  out->integer(out, "block_dim", plan->block_dim);
  out->integer(out, "workspace_bytes", plan->workspace_bytes);
  if (plan->index_bits) out->integer(out, "index_bits", plan->index_bits);
  if (plan->threads) out->integer(out, "threads", plan->threads);
  if (plan->double_buffer.given) out->boolean(out, "double_buffer", plan->double_buffer.value);
  write_key(&plan->job, wp_key_named(wp_job_keys, "override"), out);
  write_key(&plan->job, wp_key_named(wp_job_keys, "rules"), out);
  out->begin_map(out, "tiling");
  for (int number = 0; number < plan->tiling_fields.count; number++) {
    const wp_placed_field field = wp_form_field(plan->form, number);
    wp_field_write(field, field.name, wp_plan_words(plan, field), out);
  }
  out->end(out);
  write_considered(plan, out);
  wp_plan_write_review(plan, out);
}

void wp_plan_write_job(const wp_plan *plan, wp_writer *out) {
  const wp_operator *op = plan->op;
  wp_job job = plan->job;
  snprintf(job.op, sizeof job.op, "%s", op->name);
  snprintf(job.dtype, sizeof job.dtype, "%s", wp_dtypes[plan->summary.outputs[0].dtype].name);
  snprintf(job.chip, sizeof job.chip, "%s", plan->device.chip->name);
  snprintf(job.revision, sizeof job.revision, "%s", wp_revision_names[plan->planner->revision]);
  if (!job.strategy[0]) snprintf(job.strategy, sizeof job.strategy, "auto");
  job.cores = (wp_number){true, plan->device.cores};
  job.ub_bytes = (wp_number){true, plan->device.ub_bytes};
  if (op->state_defaults) op->state_defaults(plan, &job);
  out->begin_map(out, "job");
  for (int row = 0; row < wp_job_keys.count; row++) {
    const wp_job_key *key = wp_key_at(wp_job_keys, row);
    if (wp_operator_takes(op, key)) write_key(&job, key, out);
  }
  out->end(out);
  out->begin_list(out, "job_fields");
  for (int number = 0; number < plan->tiling_fields.count; number++) {
    const wp_placed_field field = wp_form_field(plan->form, number);
    if (!wp_form_chooses(plan->form, field)) out->text(out, NULL, field.name);
  }
  out->end(out);
}
