// A user's kernel in a plan. Each of these does nothing for a plan without one.
#pragma once

#include "emulator/ops/plan.h"

// The room that a plan's copy takes.
size_t wp_source_bytes(const wp_job_source *source);

// Copies the bytecode to `room`, which is aligned to 8, and validates it.
bool wp_source_copy(wp_plan *plan, const wp_job_source *source, void *room, wp_error *error);

// Sets *forced to the SIMT strategy of the plan's operator. Fails if it is another.
bool wp_source_force(const wp_plan *plan, const wp_strategy **forced, wp_error *error);

// Whether it has the entry that the operator calls, and can be launched on the plan's blocks.
bool wp_source_check(const wp_plan *plan, wp_error *error);

// Adds `source` to the map that is open: the kernel's entry, and the macros to compile it with.
void wp_source_write(const wp_plan *plan, wp_writer *out);
