// What the daemon sees of the emulator: a job becomes a plan, and a plan becomes a task. The parts in
// api/ belong to this header, and like it need nothing but base/.
#pragma once

#include "emulator/api/calibration.h"
#include "emulator/api/chain.h"
#include "emulator/api/check.h"
#include "emulator/api/device.h"
#include "emulator/api/isa.h"
#include "emulator/api/operands.h"
#include "emulator/api/simt.h"
#include "emulator/api/tensors.h"
#include "emulator/api/workloads.h"
#include "emulator/base/job.h"
#include "emulator/base/task.h"
#include "emulator/base/writer.h"

// Immutable once made. It must outlive the tasks started from it.
typedef struct wp_plan wp_plan;

// Validates and tiles a job. `inputs` are the types of the tensors that came with it; with none, the job's
// own shape and dtype stand for them. A job's `source` forces the operator's SIMT strategy; the plan
// validates that bytecode, and keeps a copy of it. Returns NULL and sets `error` on failure.
wp_plan *wp_plan_create(const wp_job *job, const wp_tensor_type *inputs, int input_count, wp_error *error);
void wp_plan_destroy(wp_plan *plan);
int64_t wp_plan_bytes(void);  // of each, beside its source

typedef struct {
  int input_count, output_count;
  wp_tensor_type inputs[WP_MAX_INPUTS], outputs[WP_MAX_OUTPUTS];
  const char *strategy;  // static
  int64_t taps;          // elements that a run visits, about; saturates
  int64_t work;          // host effort, in taps, with the cost of each tile or window; saturates
  int64_t probe_work;    // the same for the least that a slice of a profile or a search does
  int64_t source_bytes;  // of its copy of a user's kernel
  bool awaits_source;    // the job's is still to be compiled, so the plan can only be written
} wp_plan_summary;

const wp_plan_summary *wp_plan_summarize(const wp_plan *plan);

// Adds the fields of a `plan` reply to the map that is open.
void wp_plan_write(const wp_plan *plan, wp_writer *out);

// Adds `job`, which is the plan's with every default stated, and a value for each axis in a window's keys;
// and `job_fields`, the names of the tiling's fields that only describe that job.
void wp_plan_write_job(const wp_plan *plan, wp_writer *out);

// The virtual core that writes this element of the outputs, counted row-major; -1 if there is none, or if a
// user's kernel decides.
int64_t wp_plan_owner(const wp_plan *plan, int64_t element);

// Adds `chips`, `operators`, `revisions` and `strategies` to the map that is open.
void wp_catalog_write(wp_writer *out);

typedef struct wp_operator wp_operator;

typedef struct {
  const wp_operator *op;
  const wp_chip *chip;
} wp_description;

// From the job's `op` and `chip`.
bool wp_description_for(const wp_job *job, wp_description *description, wp_error *error);

// Adds the fields of a `describe` reply to the map that is open.
void wp_description_write(const wp_description *description, wp_writer *out);

typedef struct {
  wp_isa isa;
  int threads;  // the most that a slice will have; none has fewer than the one before
  // Aligned to their element at least, and followed by WP_TENSOR_PADDING readable bytes.
  const void *inputs[WP_MAX_INPUTS];
  void *outputs[WP_MAX_OUTPUTS];
  bool checked;   // check every step; the task then reports `profile`
  bool no_fused;  // execute the kernel in a fast run too, although a fused routine could stand in for it
  // If it is not 0, no other plan of this process ever has it. A run may then reuse the last one's set-up.
  uint64_t plan_number;
} wp_run_request;

// The host's effort for a run, in the taps of a fused routine; saturates. The request needs no tensors.
int64_t wp_run_work(const wp_plan *plan, const wp_run_request *request);

// A finished run has written every output byte. NULL if memory ran out.
wp_task *wp_run_start(const wp_plan *plan, const wp_run_request *request);

// False for a plan that is known to fault, which only a checked run or a profile may show.
bool wp_plan_runs_fast(const wp_plan *plan, wp_error *error);

// What OpenMP would give a team: one for each usable CPU, unless OMP_NUM_THREADS or OMP_THREAD_LIMIT is set.
int wp_team_threads(void);

// The memory that each thread of a task takes, and what a profile or a search adds to that.
int64_t wp_thread_bytes(void);
int64_t wp_analysis_bytes(const wp_plan *plan, bool tuning);

// The memory that checking adds to a run.
int64_t wp_checked_bytes(const wp_plan *plan, int threads);

// The memory that an unchecked run adds if it executes on the SIMT machine. The request needs no tensors.
int64_t wp_fast_bytes(const wp_plan *plan, const wp_run_request *request, int threads);

typedef struct {
  bool per_core;
  bool timeline;
} wp_profile_options;

// Needs no data and one thread. The task reports the fields of a `profile` reply. NULL if memory ran out.
wp_task *wp_profile_start(const wp_plan *plan, wp_profile_options options);

typedef struct {
  bool candidates;      // lists them all
  bool kernel_changes;  // also searches what the vendor's kernel fixes
} wp_tune_options;

// The same for a `tune` reply. The plan has no source.
wp_task *wp_tune_start(const wp_plan *plan, wp_tune_options options);

// The most that these reports take on the wire. A checked run's is a profile's with `per_core`.
int64_t wp_profile_report_bytes(const wp_plan *plan, wp_profile_options options);
int64_t wp_tune_report_bytes(wp_tune_options options);

// Checks a launch of a user's kernel, whose tensors need no data yet.
bool wp_simt_check(const wp_simt_request *request, int threads, wp_task_needs *needs, wp_error *error);

// For a request that has passed that check. A checked task reports `profile`. NULL if memory ran out.
wp_task *wp_simt_start(const wp_simt_request *request, int threads);
