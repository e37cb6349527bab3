// From a job to a plan: validate, choose a strategy, tile, and prepare the launch.
#include "emulator/ops/plan.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "emulator/ops/catalog.h"
#include "emulator/ops/source.h"

static const wp_strategy no_strategy = {.name = "none"};

void wp_note_set(wp_note *note, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(note->text, sizeof note->text, format, arguments);
  va_end(arguments);
}

void wp_plan_add_note(wp_plan *plan, const char *note) {
  const int count = wp_names_until_null(plan->notes, WP_MAX_NOTES).count;
  assert(count < WP_MAX_NOTES);
  plan->notes[count] = note;
}

const wp_strategy *wp_planner_find(const wp_planner *planner, const char *name) {
  for (const wp_strategy *const *each = planner->strategies; *each; each++) {
    if (strcasecmp((*each)->name, name) == 0) return *each;
  }
  return NULL;
}

static void name_revisions_with_strategy(const wp_plan *plan, wp_error *error) {
  const wp_planners planners = wp_planners_on(plan->op, plan->device.chip);
  for (int i = 0; i < planners.count; i++) {
    if (wp_planner_find(planners.of[i], plan->job.strategy))
      wp_error_append(error, "; revision %s has it", wp_revision_names[planners.of[i]->revision]);
  }
}

// Sets *forced to NULL for `auto`.
static bool find_forced(const wp_plan *plan, const wp_strategy **forced, wp_error *error) {
  const wp_job *job = &plan->job;
  const wp_strategy *const *strategies = plan->planner->strategies;
  const char *names[WP_MAX_STRATEGIES + 1] = {"auto"};
  int count = 1;
  for (; strategies[count - 1]; count++) names[count] = strategies[count - 1]->name;
  int row = wp_word_choose((wp_names){names, sizeof names[0], count}, "strategy", job->strategy, error);
  if (row < 0) {
    wp_error_append(error, " for %s in revision %s on chip %s", plan->op->name,
                    wp_revision_names[plan->planner->revision], plan->device.chip->name);
    if (plan->planner->is_own)
      wp_error_append(error, "; no other is modelled for this job");
    else
      name_revisions_with_strategy(plan, error);
    if (wp_is_strategy_name(job->strategy)) wp_mark_unavailable(error, "strategy");
    return false;
  }
  *forced = row > 0 ? strategies[row - 1] : NULL;
  return true;
}

bool wp_strategy_can_run(const wp_strategy *strategy, const wp_plan *plan, wp_note *reason) {
  const char *lacking = wp_chip_lacks(plan->device.chip, strategy->units);
  if (lacking) return wp_verdict(false, reason, "chip %s has no %s", plan->device.chip->name, lacking);
  return !strategy->can_run || strategy->can_run(plan, reason);
}

static bool admits(const wp_strategy *strategy, const wp_plan *plan, wp_note *reason) {
  if (strategy->admits) return strategy->admits(plan, reason);
  return wp_verdict(true, reason, "%s", strategy->admits_all);
}

// Every strategy is judged, so that users also learn what the later ones would have said.
static bool choose_strategy(wp_plan *plan, const wp_strategy *forced, wp_error *error) {
  for (const wp_strategy *const *each = plan->planner->strategies; *each; each++) {
    const wp_strategy *strategy = *each;
    wp_note *reason = &plan->considered[plan->considered_count++];
    reason->name = strategy->name;
    bool runs = wp_strategy_can_run(strategy, plan, reason);
    bool admitted = runs && admits(strategy, plan, reason);
    if (strategy == forced && !runs) {
      return wp_illegal(error, "unrunnable", "strategy is %s, which cannot run this job: %s", strategy->name,
                        reason->text);
    }
    const wp_note said = *reason;
    if (strategy == forced) {
      plan->strategy = strategy;
      wp_note_set(reason, "forced by the job%s %s", admitted ? ";" : ", although", said.text);
    } else if (admitted && forced) {
      wp_note_set(reason, "the job forces %s; otherwise admitted: %s", forced->name, said.text);
    } else if (admitted && plan->strategy) {
      wp_note_set(reason, "%s comes first; otherwise admitted: %s", plan->strategy->name, said.text);
    } else if (admitted) {
      plan->strategy = strategy;
    }
  }
  const wp_note *last = &plan->considered[plan->considered_count - 1];
  return plan->strategy || wp_illegal(error, "strategy", "no strategy takes this job; the last, %s, says: %s",
                                      last->name, last->text);
}

bool wp_override_within(const char *field, wp_number choice, int64_t low, int64_t high, wp_error *error) {
  return !choice.given || (choice.value >= low && choice.value <= high) ||
         wp_illegal(error, "range", "override.%s is %ld; it must be from %ld to %ld", field, choice.value,
                    low, high);
}

static wp_names overrides_of(const wp_strategy *strategy) {
  return wp_names_until_null(strategy->overrides, WP_MAX_OVERRIDES);
}

const char *wp_override_not_taken(const wp_strategy *strategy, const wp_job *job) {
  for (int row = 0; row < wp_override_keys.count; row++) {
    const wp_job_key *key = wp_key_at(wp_override_keys, row);
    if (wp_job_gives(job, key) && strcmp(key->name, "block_dim") != 0 &&
        wp_name_find(overrides_of(strategy), key->name) < 0)
      return key->name;
  }
  return NULL;
}

static bool check_override_keys(const wp_plan *plan, wp_error *error) {
  const char *stray = wp_override_not_taken(plan->strategy, &plan->job);
  if (!stray) return wp_override_within("block_dim", plan->job.override.block_dim, 1, WP_MAX_BLOCKS, error);
  (void)wp_illegal(error, "strategy", "override.%s is given, but the strategy is %s, which takes ", stray,
                   plan->strategy->name);
  const wp_names taken = overrides_of(plan->strategy);
  for (int i = 0; i < taken.count; i++) wp_error_append(error, "%s, ", wp_name_at(taken, i));
  wp_error_append(error, "block_dim; set strategy to choose another");
  return false;
}

// A profile runs whole windows, many side by side, and visits every block.
static int64_t probe_work(const wp_plan *plan) {
  enum { WORK_PER_TAP = 256, WORK_PER_BLOCK = 64 };
  int64_t windows = wp_shape_elements(&plan->summary.outputs[0].shape);
  if (plan->op->takes_gradient) windows = wp_min(windows, wp_shape_elements(&plan->summary.inputs[0].shape));
  int64_t window_taps = plan->summary.taps / windows;
  return wp_add_sat(wp_mul_sat(window_taps, WORK_PER_TAP), plan->program.blocks * WORK_PER_BLOCK);
}

bool wp_plan_tile(wp_plan *plan, const wp_strategy *strategy, const wp_override *override, wp_error *error) {
  plan->job.override = *override;
  plan->strategy = strategy;
  plan->form = wp_strategy_form(strategy, plan->planner);
  plan->tiling_fields = plan->form ? wp_tiling_form_fields(plan->form) : (wp_names){0};
  plan->workspace_bytes = WP_VENDOR_WORKSPACE_BYTES;
  plan->index_bits = plan->threads = 0;
  plan->double_buffer = (wp_number){0};
  plan->fault.name = NULL;
  if (!check_override_keys(plan, error) || !strategy->tile(plan, error)) return false;
  if (plan->job.tiling.given && !wp_plan_impose(plan, error)) return false;
  // Blocks beyond those that the tiling uses are launched all the same, and find nothing to do.
  plan->used_blocks = plan->block_dim;
  plan->block_dim = wp_number_or(override->block_dim, plan->block_dim);
  plan->program = (wp_program){.blocks = plan->block_dim, .batch = 1};
  strategy->kernel->prepare(plan, &plan->program);
  wp_plan_review(plan);
  plan->summary.strategy = strategy->name;
  plan->summary.work = wp_mul_sat(plan->program.items, plan->program.item_work);
  plan->summary.probe_work = probe_work(plan);
  // Nothing bounds what a user's kernel does.
  if (plan->has_source) plan->summary.work = plan->summary.probe_work = INT64_MAX;
  return true;
}

size_t wp_plan_pack_tiling(const wp_plan *plan, int64_t words[WP_MAX_FIELDS]) {
  for (int field = 0; field < plan->tiling_fields.count; field++)
    words[field] = *wp_plan_words(plan, wp_form_field(plan->form, field));
  return (size_t)plan->tiling_fields.count * sizeof words[0];
}

static bool choose_and_tile(wp_plan *plan, const wp_strategy *forced, wp_error *error) {
  plan->forced = forced != NULL;
  plan->strategy = NULL;
  plan->considered_count = 0;
  return choose_strategy(plan, forced, error) &&
         wp_plan_tile(plan, plan->strategy, &plan->job.override, error);
}

// Tries each strategy that takes the override's keys. If all refuse it, the error is that of the first, which
// says more than that of a strategy that takes no such key.
static bool follow_override(wp_plan *plan, wp_error *error) {
  if (plan->forced || !plan->planner->follows_override || plan->job.tiling.given) return false;
  bool has_taker = plan->strategy && !wp_override_not_taken(plan->strategy, &plan->job);
  for (const wp_strategy *const *each = plan->planner->strategies; *each; each++) {
    wp_note unused;
    wp_error later;
    if (wp_override_not_taken(*each, &plan->job) || !wp_strategy_can_run(*each, plan, &unused)) continue;
    if (choose_and_tile(plan, *each, has_taker ? &later : error)) return true;
    has_taker = true;
  }
  return false;
}

static bool check_job_keys(const wp_plan *plan, wp_error *error) {
  const wp_operator *op = plan->op;
  for (int row = 0; row < wp_job_keys.count; row++) {
    const wp_job_key *key = wp_key_at(wp_job_keys, row);
    if (!wp_job_gives(&plan->job, key) || wp_operator_takes(op, key)) continue;
    wp_error_set(error, WP_INVALID_ARGUMENT, "%s is given, but op is %s, which does not take it", key->name,
                 op->name);
    if (op->shape_key && strcmp(key->name, "shape") == 0)
      wp_error_append(error, "; give %s, one for each input", op->shape_key);
    wp_mark_unavailable(error, key->name);
    return false;
  }
  return true;
}

static bool check_input_count(const wp_operator *op, int count, wp_error *error) {
  const int wanted = wp_operator_input_count(op);
  return count == 0 || count == wanted ||
         wp_fail(error, WP_INVALID_ARGUMENT, "inputs has %d tensor%s; %s takes %d", count,
                 count == 1 ? "" : "s", op->name, wanted);
}

static bool validate_job(wp_plan *plan, const wp_tensor_type *inputs, int input_count, wp_error *error) {
  plan->planner = wp_planner_for(plan->op, plan->device.chip, plan->job.revision, error);
  if (!plan->planner || !check_job_keys(plan, error)) return false;
  if (plan->planner->screen && !plan->planner->screen(plan, error)) return false;
  return check_input_count(plan->op, input_count, error) &&
         plan->op->validate(plan, inputs, input_count, error);
}

static bool make_plan(wp_plan *plan, wp_error *error) {
  const wp_strategy *forced = NULL;
  if (!find_forced(plan, &forced, error) || !wp_source_force(plan, &forced, error)) return false;
  plan->forced = forced != NULL;
  plan->job_hazard_count = plan->hazard_count;
  if (wp_shape_elements(&plan->summary.outputs[0].shape) > 0)
    return choose_and_tile(plan, forced, error) || follow_override(plan, error);
  plan->program = (wp_program){0};
  plan->strategy = &no_strategy;
  plan->summary.strategy = no_strategy.name;
  plan->fault.name = NULL;
  return true;
}

wp_plan *wp_plan_create_for(const wp_operator *op, const wp_chip *chip, const wp_job *job,
                            const wp_tensor_type *inputs, int input_count, wp_error *error) {
  wp_plan *plan = malloc(sizeof *plan + wp_source_bytes(&job->source));
  if (!plan) {
    wp_error_set(error, WP_OVERLOADED, "out of memory for a plan");
    return NULL;
  }
  memset(plan, 0, offsetof(wp_plan, problem));
  plan->job = *job;
  plan->job.source = (wp_job_source){job->source.given};  // the bytes were only borrowed
  plan->op = op;
  if (!wp_device_on(chip, job, &plan->device, error) ||
      !wp_source_copy(plan, &job->source, plan + 1, error) ||
      !validate_job(plan, inputs, input_count, error) || !make_plan(plan, error) ||
      !wp_source_check(plan, error)) {
    free(plan);
    return NULL;
  }
  return plan;
}

wp_plan *wp_plan_create(const wp_job *job, const wp_tensor_type *inputs, int input_count, wp_error *error) {
  const wp_operator *op = wp_operator_for(job, error);
  const wp_chip *chip = op ? wp_chip_for(job, error) : NULL;
  return chip ? wp_plan_create_for(op, chip, job, inputs, input_count, error) : NULL;
}

wp_plan *wp_plan_again(const wp_plan *plan, const wp_job *job, wp_error *error) {
  return wp_plan_create_for(plan->op, plan->device.chip, job, plan->summary.inputs, plan->summary.input_count,
                            error);
}

wp_job wp_job_left_to_planner(const wp_plan *plan) {
  wp_job job = plan->job;
  job.strategy[0] = '\0';
  job.override = (wp_override){0};
  job.tiling = (wp_fields){0};
  return job;
}

void wp_plan_destroy(wp_plan *plan) { free(plan); }

int64_t wp_plan_bytes(void) { return sizeof(wp_plan); }

const wp_plan_summary *wp_plan_summarize(const wp_plan *plan) { return &plan->summary; }

int64_t wp_plan_owner(const wp_plan *plan, int64_t element) {
  if (plan->has_source || element < 0 || element >= wp_shape_elements(&plan->summary.outputs[0].shape))
    return -1;
  const wp_kernel *kernel = plan->strategy->kernel;
  int64_t block = wp_step_for(kernel, &plan->program, kernel->item_of(&plan->program, element)).block;
  return block < 0 ? -1 : block % plan->device.cores;
}

bool wp_plan_runs_fast(const wp_plan *plan, wp_error *error) {
  return !plan->fault.name || wp_illegal(error, plan->fault.name,
                                         "%s; only a checked run or a profile takes it", plan->fault.text);
}

wp_device wp_plan_run_device(const wp_plan *plan) {
  wp_device device = plan->device;
  if (plan->borrows_ub) device.ub_bytes = wp_max(device.ub_bytes, device.chip->ub_bytes);
  return device;
}

int64_t wp_plan_input_bytes(const wp_plan *plan) {
  int64_t bytes = 0;
  for (int i = 0; i < plan->summary.input_count; i++) bytes += wp_tensor_bytes(&plan->summary.inputs[i]);
  return bytes;
}

void wp_plan_bind(const wp_plan *plan, const wp_run_request *request, wp_core *core) {
  const wp_plan_summary *summary = &plan->summary;
  memset(core->global, 0, sizeof core->global);
  for (int i = 0; i < summary->input_count; i++) {
    core->global[WP_INPUT + i] =
        (wp_region){(char *)request->inputs[i], wp_tensor_bytes(&summary->inputs[i])};
  }
  for (int i = 0; i < summary->output_count; i++) {
    core->global[WP_OUTPUT + i] = (wp_region){request->outputs[i], wp_tensor_bytes(&summary->outputs[i])};
  }
  core->global[WP_WORKSPACE].bytes = plan->program.workspace_bytes;
  core->loops = wp_vector_loops_for(request->isa);
  core->failure = (wp_data_failure){INT64_MAX};
}
