// Executes a plan's blocks on the host's threads.
//
// The work is cut into units: one batch of a block, or one item where those are dealt in turn. Either way
// consecutive units touch consecutive memory, and threads claim them a few at a time.
#include "emulator/runtime/launch.h"

#include <stdlib.h>

#include "emulator/device/checks/checks.h"
#include "emulator/runtime/blame.h"
#include "emulator/runtime/checked.h"
#include "emulator/runtime/team.h"

// In the taps of a kernel's `item_work`.
enum {
  CLOCK_WORK = 1 << 13,  // between looks at the clock
  CLAIM_WORK = 1 << 17,
};

typedef struct {
  _Alignas(64) wp_core *core;
  wp_range units;  // claimed and not yet begun
  wp_range batch;  // the unit under way
  wp_step step;    // the next one, if `stepping`
  bool stepping;
  bool idle;
} worker;

typedef struct {
  wp_task task;
  const wp_plan *plan;
  const wp_kernel *kernel;
  const wp_program *program;
  wp_checked_run *checked;  // NULL in a fast run
  char *workspace;
  int64_t units_per_block;
  int64_t until_ns;
  int threads;
  wp_claims claims;
  worker workers[];
} launch;

static void cut_into_units(launch *self) {
  const wp_program *program = self->program;
  int64_t units = program->items;
  int64_t unit_work = wp_max(program->item_work, 1);
  if (self->kernel->share) {
    int64_t most = 0;
    for (int64_t block = 0; block < program->blocks; block++) {
      most = wp_max(most, self->kernel->share(program, block).count);
    }
    self->units_per_block = wp_ceil_div(most, program->batch);
    units = self->units_per_block * program->blocks;
    unit_work = wp_mul_sat(unit_work, program->batch);
  }
  self->claims = (wp_claims){units, wp_max(CLAIM_WORK / unit_work, 1)};
}

// Every block has as many units as the longest share, so a short one can end in any number of empty ones.
static void skip_to(launch *self, worker *me, int64_t unit) {
  int64_t skipped = wp_min(unit - me->units.first, me->units.count);
  me->units = (wp_range){me->units.first + skipped, me->units.count - skipped};
  int_fast64_t claimed = atomic_load(&self->claims.claimed);
  while (claimed < unit && !atomic_compare_exchange_weak(&self->claims.claimed, &claimed, unit)) continue;
}

// Leaves no next step if the unit lies beyond its block's share.
static void begin_unit(launch *self, worker *me) {
  const wp_program *program = self->program;
  int64_t unit = me->units.first++;
  me->units.count--;
  if (self->kernel->share) {
    int64_t block = unit / self->units_per_block;
    int64_t ordinal = unit % self->units_per_block * program->batch;
    wp_range share = self->kernel->share(program, block);
    if (ordinal >= share.count) {
      skip_to(self, me, (block + 1) * self->units_per_block);
      return;
    }
    me->batch = (wp_range){share.first + ordinal, wp_min(share.count - ordinal, program->batch)};
    me->step = (wp_step){block, me->batch.first, ordinal};
  } else {
    me->batch = (wp_range){unit, 1};
    me->step = wp_step_for(self->kernel, program, unit);
  }
  me->stepping = true;
  if (self->checked) wp_forget_ub(me->core->monitor);
}

static void take_step(const launch *self, worker *me) {
  wp_step *step = &me->step;
  int64_t parts = wp_take_step(self->kernel, me->core, self->program, step);
  if (++step->part < parts) return;
  step->part = 0;
  step->ordinal++;
  step->item++;
  me->stepping = step->item < me->batch.first + me->batch.count;
  if (me->stepping) return;
  if (self->kernel->finish_batch) self->kernel->finish_batch(me->core, self->program, me->batch);
  if (self->checked) wp_checked_collect(self->checked, (int)(me - self->workers), me->core->monitor);
}

static void serve(void *context, int thread) {
  launch *self = context;
  worker *me = &self->workers[thread];
  for (int64_t work = 0;;) {
    while (!me->stepping) {
      if (me->units.count == 0) me->units = wp_claim(&self->claims, self->threads);
      me->idle = me->units.count == 0;
      if (me->idle) return;
      begin_unit(self, me);
    }
    if (work >= CLOCK_WORK) {
      if (wp_now_ns() >= self->until_ns) return;
      work = 0;
    }
    work += wp_clamp(self->program->item_work, 1, CLOCK_WORK);
    take_step(self, me);
    if (self->checked && wp_monitor_faulted(me->core->monitor)) return;
  }
}

// Of faults that threads met in the same slice, the one in the earliest item.
static const wp_monitor *first_fault(const launch *self) {
  const wp_monitor *first = NULL;
  for (int thread = 0; self->checked && thread < self->threads; thread++) {
    const wp_monitor *monitor = self->workers[thread].core->monitor;
    if (wp_monitor_faulted(monitor) && (!first || monitor->item < first->item)) first = monitor;
  }
  return first;
}

static bool check_data(const launch *self, wp_error *error) {
  wp_data_failure first = {INT64_MAX};
  for (const worker *each = self->workers; each < self->workers + self->threads; each++) {
    if (each->core->failure.element < first.element) first = each->core->failure;
  }
  if (first.cause) wp_blame_element(self->plan, first.element, first.cause, error);
  return !first.cause;
}

static wp_task_state advance(wp_task *task, wp_slice slice, wp_error *error) {
  launch *self = (launch *)task;
  self->until_ns = slice.until_ns;
  wp_on_each_thread(slice, serve, self);
  const wp_monitor *faulted = first_fault(self);
  if (faulted) {
    *error = faulted->fault;
    return WP_TASK_FAILED;
  }
  for (int thread = 0; thread < self->threads; thread++) {
    if (!self->workers[thread].idle) return WP_TASK_RUNNING;
  }
  if (self->program->after_barrier && self->kernel != self->program->after_barrier) {
    self->kernel = self->program->after_barrier;
    cut_into_units(self);
    return WP_TASK_RUNNING;
  }
  if (self->checked && !wp_checked_finish(self->checked, error)) return WP_TASK_FAILED;
  return check_data(self, error) ? WP_TASK_DONE : WP_TASK_FAILED;
}

static void report(const wp_task *task, wp_writer *out) {
  wp_checked_write(((const launch *)task)->checked, out);
}

static void destroy(wp_task *task) {
  launch *self = (launch *)task;
  // In reverse, so that the next launch gives each thread the core that is still in its cache.
  for (int thread = self->threads - 1; thread >= 0; thread--) wp_core_release(self->workers[thread].core);
  wp_checked_destroy(self->checked);
  free(self->workspace);
  free(self);
}

static bool equip(launch *self, const wp_plan *plan, const wp_run_request *request) {
  if (plan->program.workspace_bytes) {
    self->workspace = calloc(1, (size_t)plan->program.workspace_bytes + WP_TENSOR_PADDING);
    if (!self->workspace) return false;
  }
  if (request->checked) {
    self->checked = wp_checked_create(plan, request->threads);
    if (!self->checked) return false;
  }
  while (self->threads < request->threads) {
    wp_core *core = wp_core_acquire();
    if (!core) return false;
    self->workers[self->threads++] = (worker){.core = core, .idle = true};
    wp_plan_bind(plan, request, core);
    core->global[WP_WORKSPACE].data = self->workspace;
    if (self->checked && !wp_checked_attach(self->checked, core)) return false;
  }
  return true;
}

wp_task *wp_launch_start(const wp_plan *plan, const wp_run_request *request) {
  launch *self = aligned_alloc(_Alignof(launch), sizeof *self + (size_t)request->threads * sizeof(worker));
  if (!self) return NULL;
  *self = (launch){
      {advance, request->checked ? report : NULL, destroy}, plan, plan->strategy->kernel, &plan->program};
  if (!equip(self, plan, request)) {
    destroy(&self->task);
    return NULL;
  }
  if (plan->program.items > 0) cut_into_units(self);
  return &self->task;
}
