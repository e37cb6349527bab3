#include "emulator/model/profiler.h"

#include <stdlib.h>
#include <string.h>

#include "emulator/device/monitor.h"
#include "emulator/model/classes.h"
#include "emulator/model/profile_report.h"
#include "emulator/model/simt_profile.h"
#include "emulator/model/strata.h"

enum {
  BLOCK_EFFORT = 25,  // to credit a class to one block
  FEWEST_PARTS = 3,   // the first, the last, and one for those between
  FEWEST_SAMPLES = 3,
  PROBE_EFFORT = 2 * 1000 * 1000,  // bounds the time between looks at the clock
};

wp_launch_facts wp_facts_of_plan(const wp_plan *plan) {
  const wp_program *program = &plan->program;
  return (wp_launch_facts){plan->device,
                           plan->block_dim,
                           program->launch_kind,
                           .barriers = program->after_barrier ? 1 : 0,
                           .overlap = program->overlap,
                           .input_bytes = wp_plan_input_bytes(plan),
                           .ub_bytes = program->ub_bytes,
                           .buffers = program->buffers,
                           .buffer_count = program->buffer_count,
                           .cast_bytes = plan->cast_bytes};
}

int64_t wp_profiler_bytes(const wp_plan *plan) {
  return (int64_t)(sizeof(wp_monitor) + WP_MAX_CORES * sizeof(wp_counters)) + wp_simt_profiler_bytes(plan);
}

int64_t wp_profile_report_bytes(const wp_plan *plan, wp_profile_options options) {
  wp_launch_facts launch = wp_facts_of_plan(plan);
  return wp_profile_bytes(&launch, options) + (plan->has_source ? wp_simt_detail_bytes(&plan->source) : 0);
}

bool wp_profiler_init(wp_profiler *profiler, const wp_plan *plan, int64_t budget) {
  *profiler = (wp_profiler){.core = wp_core_acquire(),
                            .cores = malloc((size_t)plan->device.cores * sizeof(wp_counters))};
  if (!profiler->core || !profiler->cores || !wp_monitor_attach(profiler->core, &plan->device, NULL, false))
    return false;
  wp_profiler_begin(profiler, plan, budget);
  return true;
}

void wp_profiler_release(wp_profiler *profiler) {
  wp_simt_profiler_destroy(profiler->simt);
  wp_core_release(profiler->core);
  free(profiler->cores);
  *profiler = (wp_profiler){0};
}

void wp_profiler_begin(wp_profiler *profiler, const wp_plan *plan, int64_t budget) {
  wp_simt_profiler_destroy(profiler->simt);
  *profiler = (wp_profiler){
      plan, {wp_facts_of_plan(plan), profiler->cores, true}, profiler->core, profiler->cores, budget};
  memset(profiler->cores, 0, (size_t)plan->device.cores * sizeof(wp_counters));
  wp_plan_bind(plan, &(wp_run_request){wp_isa_fastest()}, profiler->core);  // a profile is the same on any
  profiler->core->monitor->device.ub_bytes = wp_plan_run_device(plan).ub_bytes;
  profiler->core->monitor->item_name = plan->program.item_name;
  profiler->core->monitor->fault.code = WP_OK;
}

static int64_t stratified(int64_t sample, int64_t samples, int64_t count) {
  const wp_range stratum = wp_stratum(sample, samples, count);
  return stratum.first + wp_irrational_offset(sample + 1, stratum.count);
}

static wp_counters take_counted(wp_monitor *monitor) {
  wp_counters counted = monitor->counted;
  monitor->counted = (wp_counters){0};
  return counted;
}

static int64_t run_part(wp_profiler *self, wp_step step, int64_t part) {
  const wp_plan *plan = self->plan;
  step.part = part;
  return wp_take_step(plan->strategy->kernel, self->core, &plan->program, &step);
}

// An item that no block owns does nothing.
static wp_counters run_item(wp_profiler *self, int64_t item) {
  const wp_plan *plan = self->plan;
  wp_monitor *monitor = self->core->monitor;
  wp_step step = wp_step_for(plan->strategy->kernel, &plan->program, item);
  if (step.block < 0) return (wp_counters){0};
  int64_t parts = run_part(self, step, 0);
  if (parts > 1) run_part(self, step, parts - 1);
  wp_counters counted = take_counted(monitor);
  if (parts <= 2) return counted;
  int64_t samples = wp_min(parts, self->most_parts) - 2;
  for (int64_t i = 0; i < samples; i++) run_part(self, step, 1 + stratified(i, samples, parts - 2));
  wp_counters between = take_counted(monitor);
  wp_counters_scale(&between, parts - 2, samples);
  wp_counters_add(&counted, &between, 1);
  if (samples < parts - 2) self->profile.exact = false;
  return counted;
}

// A given tiling's shares can stop short of its items, or run on past them.
static int64_t count_owned_items(const wp_plan *plan) {
  const wp_program *program = &plan->program;
  if (!plan->job.tiling.given) return program->items;
  int64_t owned = 0;
  for (int64_t block = 0; block < program->blocks; block++)
    owned += wp_share_of(plan->strategy->kernel, program, block).count;
  return owned;
}

// One step from the middle of the launch shows what a step costs.
static void choose_probes(wp_profiler *self) {
  const wp_plan *plan = self->plan;
  const wp_program *program = &plan->program;
  wp_monitor *monitor = self->core->monitor;
  self->items = count_owned_items(plan);
  self->has_classes = program->axis_count && self->items == program->items;
  wp_step middle = wp_step_for(plan->strategy->kernel, program, stratified(0, 1, self->items));
  monitor->effort = 1;
  int64_t parts = middle.block < 0 ? 1 : run_part(self, middle, 0);
  int64_t step_effort = monitor->effort;
  take_counted(monitor);
  int64_t search_effort = plan->strategy->kernel->share ? program->blocks : 0;
  int64_t item_effort = wp_min(parts, FEWEST_PARTS) * step_effort + search_effort;
  int64_t class_effort = item_effort + (self->has_classes ? program->blocks * BLOCK_EFFORT : 0);
  int64_t classes = self->has_classes ? wp_class_count(program) : self->items;
  int64_t samples = wp_max(self->budget / item_effort, FEWEST_SAMPLES);
  self->sampling = classes > self->budget / class_effort && self->items > samples;
  self->probes = self->sampling ? samples : classes;
  self->most_parts =
      wp_max(wp_min(self->budget / wp_max(self->probes, 1), PROBE_EFFORT) / step_effort, FEWEST_PARTS);
  self->profile.exact = !self->sampling;
}

static wp_counters *counters_of_block(wp_profiler *self, int64_t block) {
  return &self->cores[block % self->plan->device.cores];
}

static void probe_class(wp_profiler *self, int64_t number) {
  const wp_kernel *kernel = self->plan->strategy->kernel;
  const wp_program *program = &self->plan->program;
  wp_item_class box = wp_class_at(program, number);
  const wp_range span = wp_class_span(program, &box);
  wp_counters each = run_item(self, span.first);
  for (int64_t block = 0; block < program->blocks; block++) {
    wp_range share = kernel->share(program, block);
    if (share.first >= span.first + span.count || share.first + share.count <= span.first) continue;
    int64_t count = wp_class_items_before(program, &box, share.first + share.count) -
                    wp_class_items_before(program, &box, share.first);
    if (count > 0) wp_counters_add(counters_of_block(self, block), &each, count);
  }
}

static void probe(wp_profiler *self, int64_t number) {
  if (self->sampling) {
    wp_counters each = run_item(self, stratified(number, self->probes, self->items));
    wp_counters_add(&self->sampled, &each, 1);
  } else if (self->has_classes) {
    probe_class(self, number);
  } else {
    wp_counters each = run_item(self, number);
    if (each.of[WP_STEPS]) wp_counters_add(counters_of_block(self, self->core->monitor->block), &each, 1);
  }
}

static void count_batch_ends(wp_profiler *self, int64_t block, wp_range items, int64_t times) {
  const wp_plan *plan = self->plan;
  if (items.count == 0 || times == 0) return;
  self->core->monitor->block = block;
  self->core->monitor->item = items.first + items.count - 1;
  plan->strategy->kernel->finish_batch(self->core, &plan->program, items);
  wp_counters each = take_counted(self->core->monitor);
  wp_counters_add(counters_of_block(self, block), &each, times);
}

static void count_second_phase(wp_profiler *self) {
  const wp_program *program = &self->plan->program;
  for (int64_t block = 0; program->after_barrier && block < program->blocks; block++) {
    wp_range share = program->after_barrier->share(program, block);
    if (share.count == 0) continue;
    wp_take_step(program->after_barrier, self->core, program, &(wp_step){block, share.first});
    wp_counters each = take_counted(self->core->monitor);
    wp_counters_add(counters_of_block(self, block), &each, 1);
  }
}

static void finish(wp_profiler *self) {
  const wp_kernel *kernel = self->plan->strategy->kernel;
  const wp_program *program = &self->plan->program;
  // Faults gather at the far end, where offsets are greatest, and where a given tiling's grid may overhang.
  if (self->sampling || self->plan->job.tiling.given) run_item(self, self->items - 1);
  wp_counters scaled = {0};
  for (int64_t block = 0, scaled_for = 0; block < program->blocks; block++) {
    wp_share share = wp_share_of(kernel, program, block);
    if (self->sampling && share.count != scaled_for) {
      scaled = self->sampled;
      scaled_for = share.count;
      wp_counters_scale(&scaled, share.count, self->probes);
    }
    if (self->sampling) wp_counters_add(counters_of_block(self, block), &scaled, 1);
    if (!kernel->finish_batch) continue;
    int64_t rest = share.count % program->batch;
    count_batch_ends(self, block, (wp_range){share.first, program->batch}, share.count / program->batch);
    count_batch_ends(self, block, (wp_range){share.first + share.count - rest, rest}, 1);
  }
}

static wp_task_state advance_simt(wp_profiler *self, int64_t until_ns, wp_error *error) {
  if (!self->simt) self->simt = wp_simt_profiler_create(self->plan, self->budget, self->cores);
  if (!self->simt) {
    wp_fail_for_memory(error);
    return WP_TASK_FAILED;
  }
  wp_task_state state = wp_simt_profiler_advance(self->simt, until_ns, &self->profile, error);
  self->core->monitor->effort = wp_simt_profiler_effort(self->simt);
  return state;
}

wp_task_state wp_profiler_advance(wp_profiler *profiler, int64_t until_ns, wp_error *error) {
  const wp_monitor *monitor = profiler->core->monitor;
  if (profiler->plan->program.items == 0) return WP_TASK_DONE;
  if (profiler->plan->strategy->simt) return advance_simt(profiler, until_ns, error);
  if (profiler->probes == 0) choose_probes(profiler);
  while (profiler->next_probe < profiler->probes && !wp_monitor_faulted(monitor)) {
    probe(profiler, profiler->next_probe++);
    if (wp_now_ns() >= until_ns && profiler->next_probe < profiler->probes) return WP_TASK_RUNNING;
  }
  finish(profiler);
  count_second_phase(profiler);
  if (!wp_monitor_faulted(monitor)) return WP_TASK_DONE;
  *error = monitor->fault;
  return WP_TASK_FAILED;
}

typedef struct {
  wp_task task;
  wp_profiler profiler;
  wp_profile_options options;
} profile_task;

static wp_task_state advance(wp_task *task, wp_slice slice, wp_error *error) {
  return wp_profiler_advance(&((profile_task *)task)->profiler, slice.until_ns, error);
}

static void report(const wp_task *task, wp_writer *out) {
  const profile_task *self = (const profile_task *)task;
  wp_profile_write(&self->profiler.profile, self->options, out);
}

static void destroy(wp_task *task) {
  wp_profiler_release(&((profile_task *)task)->profiler);
  free(task);
}

wp_task *wp_profile_start(const wp_plan *plan, wp_profile_options options) {
  profile_task *self = malloc(sizeof *self);
  if (!self) return NULL;
  *self = (profile_task){{advance, report, destroy}, .options = options};
  if (wp_profiler_init(&self->profiler, plan, WP_FULL_BUDGET)) return &self->task;
  destroy(&self->task);
  return NULL;
}
