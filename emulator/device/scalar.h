// The scalar unit's work on data. In an access to the UB, `at` counts values of `bytes` from the buffer's
// start.
#pragma once

#include "emulator/device/core.h"

// 0 after a fault.
uint64_t wp_scalar_load(wp_core *core, const wp_ub_buffer *buffer, int64_t at, int64_t bytes);
void wp_scalar_store(wp_core *core, const wp_ub_buffer *buffer, int64_t at, int64_t bytes, uint64_t bits);

// Counts arithmetic that the kernel does in C between its accesses.
void wp_scalar_compute(wp_core *core, int64_t instructions);
