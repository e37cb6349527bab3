// From a job to a plan: validate, choose a strategy, tile, and prepare the launch.
#include "emulator/ops/plan.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

bool wp_plan_take_input(wp_plan *plan, const wp_tensor_type *input, wp_error *error) {
  wp_job *job = &plan->job;
  wp_tensor_type *type = &plan->summary.inputs[plan->summary.input_count++];
  int dtype = wp_word_choose(WP_NAMES(wp_dtypes), "dtype", job->dtype, error);
  if (dtype < 0) return false;
  *type = (wp_tensor_type){dtype, wp_shape_of(&job->shape)};
  if (!input && !job->shape.given) {
    return wp_fail(error, WP_INVALID_ARGUMENT, "shape is missing; a job needs it or an input tensor");
  }
  if (input && job->dtype[0] && type->dtype != input->dtype) {
    return wp_fail(error, WP_INVALID_ARGUMENT, "dtype is %s, but the input is %s; they must agree",
                   wp_dtypes[dtype].name, wp_dtypes[input->dtype].name);
  }
  if (input && job->shape.given && !wp_shape_equal(&type->shape, &input->shape)) {
    return wp_fail(error, WP_INVALID_ARGUMENT, "shape is %s, but the input's is %s; they must agree",
                   wp_format_shape(&type->shape).text, wp_format_shape(&input->shape).text);
  }
  if (input) {
    // The plan's job stands on its own, without the tensor.
    *type = *input;
    job->shape = wp_list_of(&input->shape);
    snprintf(job->dtype, sizeof job->dtype, "%s", wp_dtypes[input->dtype].name);
  }
  return wp_tensor_type_check(type, "shape", error);
}

static void name_revisions_with_strategy(const wp_plan *plan, wp_error *error) {
  const wp_chip *chip = plan->device.chip;
  for (const wp_planner *other = wp_next_planner(plan->op->planners, chip); other;
       other = wp_next_planner(other + 1, chip)) {
    for (const wp_strategy *const *each = other->strategies; *each; each++) {
      if (strcmp((*each)->name, plan->job.strategy) == 0)
        wp_error_append(error, "; revision %s has it", wp_revision_names[other->revision]);
    }
  }
}

// Sets *forced to NULL for `auto`.
static bool find_forced(const wp_plan *plan, const wp_job *job, const wp_strategy **forced, wp_error *error) {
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

static void prefix_note(wp_note *note, const char *prefix, const char *name, const char *joint) {
  wp_note reason = *note;
  wp_note_set(note, "%s%s%s%s", prefix, name, joint, reason.text);
}

// Every strategy is judged, so that users also learn what the later ones would have said.
static bool choose_strategy(wp_plan *plan, const wp_strategy *forced, wp_error *error) {
  for (const wp_strategy *const *each = plan->planner->strategies; *each; each++) {
    const wp_strategy *strategy = *each;
    wp_note *reason = &plan->considered[plan->considered_count++];
    reason->name = strategy->name;
    bool runs = wp_strategy_can_run(strategy, plan, reason);
    bool admitted = runs && strategy->admits(plan, reason);
    if (strategy == forced && !runs) {
      return wp_illegal(error, "unrunnable", "strategy is %s, which cannot run this job: %s", strategy->name,
                        reason->text);
    }
    if (forced ? strategy == forced : admitted && !plan->strategy) {
      plan->strategy = strategy;
      if (forced) prefix_note(reason, "forced by the job", "", admitted ? "; " : ", although ");
    } else if (admitted && forced) {
      prefix_note(reason, "the job forces ", forced->name, "; otherwise admitted: ");
    } else if (admitted) {
      prefix_note(reason, "", plan->strategy->name, " comes first; otherwise admitted: ");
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
    const wp_job_key *key = (const wp_job_key *)wp_override_keys.rows + row;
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
  const wp_tiling_form *form = wp_strategy_form(strategy, plan->planner);
  plan->tiling_fields = form ? wp_tiling_form_fields(form) : (wp_names){0};
  plan->placed_fields = form ? form->placed : NULL;
  plan->workspace_bytes = WP_VENDOR_WORKSPACE_BYTES;
  plan->index_bits = plan->threads = 0;
  plan->double_buffer = (wp_number){0};
  plan->fault.name = NULL;
  if (!check_override_keys(plan, error) || !strategy->tile(plan, override, error)) return false;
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
    words[field] = plan->tiling[wp_field_word(plan, field)];
  return (size_t)plan->tiling_fields.count * sizeof words[0];
}

static bool choose_and_tile(wp_plan *plan, const wp_strategy *forced, const wp_override *override,
                            wp_error *error) {
  plan->forced = forced != NULL;
  plan->strategy = NULL;
  plan->considered_count = 0;
  return choose_strategy(plan, forced, error) && wp_plan_tile(plan, plan->strategy, override, error);
}

// A tile that is illegal for the strategy that takes it says more than a strategy that takes no tile.
static bool follow_override(wp_plan *plan, const wp_override *override, wp_error *error) {
  if (plan->forced || !plan->planner->follows_override || plan->job.tiling.given) return false;
  bool has_taker = plan->strategy && !wp_override_not_taken(plan->strategy, &plan->job);
  for (const wp_strategy *const *each = plan->planner->strategies; *each; each++) {
    wp_note unused;
    wp_error later;
    if (wp_override_not_taken(*each, &plan->job) || !wp_strategy_can_run(*each, plan, &unused)) continue;
    if (choose_and_tile(plan, *each, override, has_taker ? &later : error)) return true;
    has_taker = true;
  }
  return false;
}

static bool check_job_keys(const wp_plan *plan, wp_error *error) {
  const wp_operator *op = plan->op;
  for (int row = 0; row < wp_job_keys.count; row++) {
    const wp_job_key *key = (const wp_job_key *)wp_job_keys.rows + row;
    if (!key->per_operator || !wp_job_gives(&plan->job, key) ||
        wp_name_find(wp_operator_keys(op), key->name) >= 0)
      continue;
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

static bool make_plan(wp_plan *plan, const wp_job *job, const wp_tensor_type *inputs, int input_count,
                      wp_error *error) {
  plan->planner = wp_planner_for(plan->op, plan->device.chip, job->revision, error);
  const wp_strategy *forced = NULL;
  if (!plan->planner || !check_job_keys(plan, error) ||
      (plan->planner->screen && !plan->planner->screen(plan, error)) ||
      !check_input_count(plan->op, input_count, error) ||
      !plan->op->validate(plan, job, inputs, input_count, error) || !find_forced(plan, job, &forced, error) ||
      !wp_source_force(plan, &forced, error)) {
    return false;
  }
  plan->forced = forced != NULL;
  plan->job_hazard_count = plan->hazard_count;
  if (wp_shape_elements(&plan->summary.outputs[0].shape) > 0) {
    return choose_and_tile(plan, forced, &job->override, error) ||
           follow_override(plan, &job->override, error);
  }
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
      !make_plan(plan, job, inputs, input_count, error) || !wp_source_check(plan, error)) {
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
