#include "emulator/device/simt/counting.h"

enum { LOG2_SUB_BANK = 3 };  // the UB serves one word of this size from each of its sub-banks in a cycle

static int64_t *counters_of(const wp_batch *batch, const wp_block *block) {
  return batch->tally->cores[block->core].of;
}

void wp_count_started(wp_batch *batch, const wp_lanes *lanes) {
  for (uint64_t warps = lanes->warps; warps;) {
    const wp_block *block = wp_take_block(batch, &warps);
    counters_of(batch, block)[WP_STEPS]++;
    if (wp_code_of(batch)->header->is_mixed) counters_of(batch, block)[WP_SIMT_CALLS]++;
    counters_of(batch, block)[WP_WARPS] += __builtin_popcountll(lanes->warps & block->warps);
  }
}

// The register file is divided for the launch bound, rounded up to a power of two from 256 on.
void wp_share_out_registers(const wp_batch *batch, wp_block *block, int64_t launch_bound, int needed) {
  int64_t shares = 256;
  while (shares < launch_bound) shares *= 2;
  block->registers = needed;
  block->spilled_registers =
      (int)wp_max(needed - batch->launch->request.device.chip->simt_registers / shares, 0);
}

void wp_count_basic_block(wp_batch *batch) {
  const wp_counting_loops *loops = batch->launch->counting_loops;
  const wp_lanes *active = wp_active(batch);
  const int64_t cost = batch->launch->block_costs[batch->strand->block];
  const uint64_t incomplete = loops->find_differences(active, &batch->started);
  wp_block_tally *total = &batch->tally->basic_blocks[batch->strand->block];
  wp_land_flights(&batch->flights);
  for (const wp_block *block = batch->blocks; block < batch->blocks + batch->block_count; block++) {
    if (!(active->warps & block->warps)) continue;
    int64_t *of = counters_of(batch, block);
    if (block->is_scalar) {
      of[WP_SCALAR_INSTRUCTIONS] += cost;
      total->scalar_runs++;
      continue;
    }
    wp_lane_count own = {wp_ceil_div(block->threads, WP_WARP_LANES), block->threads};
    if (incomplete & block->warps)
      own = loops->count_lanes(active, &batch->started, active->warps & block->warps);
    of[WP_WARP_INSTRUCTIONS] += cost * own.warps;
    of[WP_WARP_ACTIVE_LANES] += cost * own.lanes;
    of[WP_DIVERGENT_INSTRUCTIONS] += cost * own.divergent_warps;
    // As large a share of the instructions as of the registers needs a reload.
    if (block->spilled_registers)
      of[WP_WARP_SPILLS] += cost * own.warps * block->spilled_registers / block->registers;
    total->warps += own.warps;
    total->lanes += own.lanes;
    total->divergent_warps += own.divergent_warps;
  }
}

// Adds these warps to a set, and returns how many were new to it.
static int count_new(uint64_t *set, uint64_t warps) {
  const int count = __builtin_popcountll(warps & ~*set);
  *set |= warps;
  return count;
}

static void count_global(wp_batch *batch, const wp_block *block, const wp_access *access, uint8_t depth,
                         wp_access_tally *total) {
  const wp_instruction *instruction = access->instruction;
  const bool is_cached = instruction->opcode == WP_OP_LOAD && instruction->mode != WP_LOAD_VOLATILE;
  const wp_sector_walk walk = {access->vector->words,
                               access->offset,
                               access->lanes->bits,
                               access->host.layout,
                               (uint64_t)(access->buffer - batch->launch->buffers),
                               is_cached ? block->cached_sectors : NULL,
                               (uint64_t)block->cache_lines - 1,
                               block->fetchers,
                               batch->flights.first_number + depth};
  const wp_sector_count sum =
      batch->launch->counting_loops->count_traffic(&walk, access->warps & block->warps);
  int64_t *of = counters_of(batch, block);
  if (instruction->opcode != WP_OP_STORE) {
    of[WP_GM_READ_BYTES] += sum.lanes * instruction->bytes;
    of[WP_L2_READ_BYTES] += sum.fetched_sectors * WP_SECTOR_BYTES;
  }
  if (instruction->opcode != WP_OP_LOAD) {
    of[WP_GM_WRITE_BYTES] += sum.lanes * instruction->bytes;
    of[WP_L2_WRITE_BYTES] += sum.sectors * WP_SECTOR_BYTES;
  }
  if (block->is_scalar) return;
  if (instruction->result != WP_NO_REGISTER) {
    wp_flight *flight = &batch->flights.of_depth[depth];
    of[WP_WARP_WAITS] += count_new(&flight->waiting_warps, access->warps & block->warps);
    of[WP_WARP_FETCHES] += count_new(&flight->fetching_warps, sum.fetching_warps);
  }
  of[WP_WARP_ACCESSES] += sum.accesses;
  of[WP_WARP_SECTORS] += sum.sectors;
  total->accesses += sum.accesses;
  total->sectors += sum.sectors;
}

// The extra turns that the fullest sub-bank takes. `seen` marks the words met so far with `mark`.
static int bank_conflicts(const int32_t *offsets, int64_t offset, uint64_t lanes, uint32_t *seen,
                          uint32_t mark, int sub_banks) {
  uint8_t queues[WP_MAX_BANKS] = {0};
  while (lanes) {
    const uint64_t word = (uint64_t)(offset + offsets[wp_take_bit(&lanes)]) >> LOG2_SUB_BANK;
    queues[word & (uint64_t)(sub_banks - 1)] += seen[word] != mark;
    seen[word] = mark;
  }
  uint8_t longest = 1;
  for (int i = 0; i < WP_MAX_BANKS; i++) longest = queues[i] > longest ? queues[i] : longest;
  return longest - 1;
}

static void count_ub(wp_batch *batch, const wp_access *access, wp_access_tally *total) {
  uint32_t starts[WP_MAX_WARPS];
  batch->launch->memory_loops->find_runs(starts, access->vector->words,
                                         (uint32_t)(access->start + access->offset), LOG2_SUB_BANK,
                                         access->warps);
  int64_t *of = counters_of(batch, access->block);
  for (uint64_t warps = access->warps; warps;) {
    int warp = wp_take_bit(&warps);
    int conflicts = 0;
    if (!wp_has_bit(access->host.layout->contiguous, warp)) {
      conflicts =
          bank_conflicts(access->vector->words + warp * WP_WARP_LANES, access->start + access->offset,
                         wp_lane_of_each_run(access->lanes->bits[warp], starts[warp]), batch->seen_ub_words,
                         ++batch->last_ub_mark, batch->launch->request.device.chip->banks.words);
    }
    of[WP_WARP_UB_ACCESSES]++;
    of[WP_WARP_BANK_CONFLICTS] += conflicts;
    total->ub_accesses++;
    total->bank_conflicts += conflicts;
  }
}

void wp_count_access(wp_batch *batch, const wp_access *access) {
  const ptrdiff_t at = access->instruction - wp_code_of(batch)->instructions;
  wp_access_tally *total = &batch->tally->instructions[at];
  if (access->block && (access->block->is_scalar || access->buffer->residence == WP_IN_SCALAR_STACK)) return;
  if (access->buffer->is_tiling) return;
  if (access->block) {
    count_ub(batch, access, total);
    return;
  }
  const uint8_t depth = batch->launch->load_depths[at];
  for (uint64_t warps = access->warps; warps;)
    count_global(batch, wp_take_block(batch, &warps), access, depth, total);
  if (access->instruction->opcode != WP_OP_LOAD || depth == WP_LONE_DEPTH) wp_land_flights(&batch->flights);
}
