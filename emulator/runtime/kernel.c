#include "emulator/runtime/kernel.h"

#include <assert.h>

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
