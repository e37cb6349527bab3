// What a checked launch keeps beside a fast one: a monitor on each host thread, and the outputs' shadows.
#pragma once

#include "emulator/ops/plan.h"

typedef struct wp_checked_run wp_checked_run;

int64_t wp_checked_run_bytes(const wp_plan *plan, int threads);

// NULL if memory ran out.
wp_checked_run *wp_checked_create(const wp_plan *plan, int threads);
void wp_checked_destroy(wp_checked_run *run);

// Attaches a monitor to a host thread's core. False if memory ran out.
bool wp_checked_attach(wp_checked_run *run, wp_core *core);

// Credits what the core's monitor has counted to the virtual core of its block.
void wp_checked_collect(wp_checked_run *run, int thread, wp_monitor *monitor);

// After the last step: false, with the fault, if an output has a hole.
bool wp_checked_finish(wp_checked_run *run, wp_error *error);

// Adds `profile` to the map that is open.
void wp_checked_write(const wp_checked_run *run, wp_writer *out);
