// The inputs that a daemon generates for a job.
#pragma once

#include "clients/c/workload/workload.h"

bool wp_input_holds_indices(const json_t *plan, size_t position);

// As much of a plan as wp_inputs_generate reads.
json_t *wp_inputs_of_plan(const json_t *plan);

// Generated tensors for a plan's `inputs`. `generator` may have fill, seed and range. Each input takes the
// next seed, and conditions and indices are always random over their valid values.
json_t *wp_inputs_generate(const json_t *plan, const json_t *generator);

// A copy of the job without `strategy`, `override` and `source`.
json_t *wp_job_without_choices(json_t *job);

// A copy of `job`, which is the entry's or a variant of it, with generated inputs of these types.
json_t *wp_workload_with_inputs(const wp_workload_job *entry, json_t *job, const json_t *types);

// The same, as the parameters of a `run` that returns digests.
json_t *wp_workload_run_params(const wp_workload_job *entry, json_t *job, const json_t *types);

// For each of the job's inputs, the parameters of a `put` that generates it as a run would.
json_t *wp_workload_put_params(const wp_workload_job *entry);
