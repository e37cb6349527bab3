#include "emulator/device/kernel.h"

#include <assert.h>

#include "emulator/device/monitor.h"

wp_ub_buffer wp_program_allocate(wp_program *program, const char *name, int64_t bytes) {
  assert(program->buffer_count < WP_MAX_BUFFERS);
  wp_ub_buffer buffer = {name, wp_round_up(program->ub_bytes, WP_BLOCK_BYTES), bytes};
  program->ub_bytes = buffer.offset + bytes;
  program->buffers[program->buffer_count++] = buffer;
  return buffer;
}

wp_share wp_share_of(const wp_kernel *kernel, const wp_program *program, int64_t block) {
  if (!kernel->share) {
    return (wp_share){block, wp_ceil_div(wp_max(program->items - block, 0), program->blocks),
                      program->blocks};
  }
  wp_range run = kernel->share(program, block);
  return (wp_share){run.first, run.count, 1};
}

wp_step wp_step_for(const wp_kernel *kernel, const wp_program *program, int64_t item) {
  if (!kernel->share) return (wp_step){item % program->blocks, item, item / program->blocks};
  int64_t block = 0;  // the last whose run starts at the item or before it
  for (int64_t beyond = program->blocks; beyond - block > 1;) {
    int64_t middle = block + (beyond - block) / 2;
    if (kernel->share(program, middle).first <= item) {
      block = middle;
    } else {
      beyond = middle;
    }
  }
  wp_range run = kernel->share(program, block);
  if (item < run.first || item - run.first >= run.count) return (wp_step){.block = -1};
  return (wp_step){block, item, item - run.first};
}

int64_t wp_take_step(const wp_kernel *kernel, wp_core *core, const wp_program *program, const wp_step *step) {
  if (core->monitor) {
    core->monitor->block = step->block;
    core->monitor->item = step->item;
    wp_count(core->monitor, WP_STEPS, 1);
  }
  return kernel->step(core, program, step);
}
