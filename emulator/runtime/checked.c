#include "emulator/runtime/checked.h"

#include <stdlib.h>

#include "emulator/device/checks/checks.h"
#include "emulator/model/profile_report.h"
#include "emulator/model/profiler.h"

struct wp_checked_run {
  const wp_plan *plan;
  wp_output_shadow outputs[WP_SLOT_COUNT];
  wp_counters *counted;  // for each host thread and virtual core; thread 0's take in the rest at the end
  int threads;           // attached so far
  wp_monitor *monitors[];
};

static size_t shadow_words(const wp_tensor_type *output) {
  return (size_t)wp_shape_elements(&output->shape) / 64 + 1;
}

int64_t wp_checked_run_bytes(const wp_plan *plan, int threads) {
  size_t bytes = (size_t)threads * (sizeof(wp_monitor) + (size_t)plan->device.cores * sizeof(wp_counters));
  for (int i = 0; i < plan->summary.output_count; i++)
    bytes += shadow_words(&plan->summary.outputs[i]) * sizeof(uint64_t);
  return (int64_t)bytes;
}

wp_checked_run *wp_checked_create(const wp_plan *plan, int threads) {
  wp_checked_run *run = calloc(1, sizeof *run + (size_t)threads * sizeof(wp_monitor *));
  if (!run) return NULL;
  run->plan = plan;
  run->counted = calloc((size_t)(threads * plan->device.cores), sizeof *run->counted);
  wp_output_shadow *workspace = &run->outputs[WP_WORKSPACE];
  *workspace =
      (wp_output_shadow){calloc((size_t)plan->program.workspace_bytes / 64 + 1, sizeof *workspace->bits), 1};
  bool allocated = run->counted && workspace->bits;
  for (int i = 0; i < plan->summary.output_count; i++) {
    const wp_tensor_type *output = &plan->summary.outputs[i];
    wp_output_shadow *shadow = &run->outputs[WP_OUTPUT + i];
    *shadow = (wp_output_shadow){calloc(shadow_words(output), sizeof *shadow->bits),
                                 wp_dtypes[output->dtype].bytes};
    allocated = allocated && shadow->bits;
  }
  if (allocated) return run;
  wp_checked_destroy(run);
  return NULL;
}

void wp_checked_destroy(wp_checked_run *run) {
  if (!run) return;
  for (int slot = 0; slot < WP_SLOT_COUNT; slot++) free(run->outputs[slot].bits);
  free(run->counted);
  free(run);
}

bool wp_checked_attach(wp_checked_run *run, wp_core *core) {
  const wp_device device = wp_plan_run_device(run->plan);
  wp_monitor *monitor = wp_monitor_attach(core, &device, run->plan->program.item_name, true);
  if (!monitor) return false;
  for (int slot = 0; slot < WP_SLOT_COUNT; slot++) monitor->outputs[slot] = run->outputs[slot];
  run->monitors[run->threads++] = monitor;
  return true;
}

void wp_checked_collect(wp_checked_run *run, int thread, wp_monitor *monitor) {
  int64_t cores = run->plan->device.cores;
  wp_counters *sum = &run->counted[thread * cores + monitor->block % cores];
  for (int i = 0; i < WP_COUNTER_COUNT; i++) sum->of[i] += monitor->counted.of[i];
  monitor->counted = (wp_counters){0};
}

// No element is written twice, so a count tells whether all were.
static bool check_complete(const wp_checked_run *run, int slot, wp_error *error) {
  const wp_plan *plan = run->plan;
  const wp_output_shadow *shadow = &run->outputs[slot];
  wp_monitor *monitor = run->monitors[0];
  int64_t missing = monitor->core->global[slot].bytes / shadow->element_bytes;
  for (int thread = 0; thread < run->threads; thread++)
    missing -= run->monitors[thread]->written_elements[slot];
  if (missing == 0) return true;
  int64_t element = wp_first_unwritten(shadow);
  monitor->operation = "launch";
  monitor->item = plan->strategy->kernel->item_of(&plan->program, element);
  monitor->block = wp_step_for(plan->strategy->kernel, &plan->program, monitor->item).block;
  wp_monitor_fault(monitor, "output_unwritten", wp_slot_names[slot], element * shadow->element_bytes,
                   "element %ld is the first of %ld that no core wrote", element, missing);
  *error = monitor->fault;
  return false;
}

bool wp_checked_finish(wp_checked_run *run, wp_error *error) {
  int64_t cores = run->plan->device.cores;
  for (int64_t i = cores; i < run->threads * cores; i++)
    wp_counters_add(&run->counted[i % cores], &run->counted[i], 1);
  for (int i = 0; i < run->plan->summary.output_count; i++) {
    if (!check_complete(run, WP_OUTPUT + i, error)) return false;
  }
  return true;
}

void wp_checked_write(const wp_checked_run *run, wp_writer *out) {
  out->begin_map(out, "profile");
  wp_profile_write(&(wp_profile){wp_facts_of_plan(run->plan), run->counted, .exact = true},
                   (wp_profile_options){.per_core = true}, out);
  out->end(out);
}
