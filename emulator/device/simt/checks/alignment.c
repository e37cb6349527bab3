// alignment: an access does not start on a multiple of its type's alignment.
#include "emulator/device/simt/checks/checks.h"

static uint32_t varying_bits(const wp_batch *batch, const wp_access *access) {
  wp_vector *vector = access->vector;
  if (access->is_uniform) return 0;
  if (!vector->known.varying_bits)
    vector->varying_bits = batch->launch->memory_loops->find_varying_bits(vector->words, vector->warps);
  vector->known.varying_bits = true;
  return vector->varying_bits;
}

bool wp_check_alignment(wp_batch *batch, const wp_access *access) {
  const int64_t low_bits = access->instruction->alignment - 1;
  const int64_t start =
      access->buffer->residence == WP_IN_UB || access->buffer->residence == WP_IN_ALLOCATED_UB ? access->start
                                                                                               : 0;
  const bool lanes_agree = !(varying_bits(batch, access) & low_bits);
  for (wp_lane_walk walk = wp_walk(access->lanes, access->warps); wp_next_lane(&walk);) {
    int64_t offset = wp_offset_of(access, walk.lane);
    if ((start + offset) & low_bits) {
      wp_fault_access(batch, access->instruction, walk.lane, "alignment", access->buffer, offset,
                      " through a type that needs an address divisible by %ld", low_bits + 1);
      return false;
    }
    if (lanes_agree) break;
  }
  return true;
}
