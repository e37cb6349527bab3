#include "emulator/device/simt/counting.h"

enum {
  LOG2_SUB_BANK = 3,  // the UB serves one word of this size from each of its sub-banks in a cycle
  SUB_BANKS = 32,
};

static int64_t *counters_of(const wp_batch *batch, const wp_block *block) {
  return batch->tally->cores[block->core].of;
}

static int population(uint32_t bits) { return bits == UINT32_MAX ? WP_WARP_LANES : __builtin_popcount(bits); }

void wp_count_started(wp_batch *batch, const wp_lanes *lanes) {
  for (uint64_t warps = lanes->warps; warps;) {
    const wp_block *block = wp_take_block(batch, &warps);
    counters_of(batch, block)[WP_STEPS]++;
    counters_of(batch, block)[WP_WARPS] += __builtin_popcountll(lanes->warps & block->warps);
  }
}

void wp_count_basic_block(wp_batch *batch) {
  const wp_lanes *active = wp_active(batch);
  const int64_t cost = batch->launch->block_costs[batch->strand->block];
  wp_block_tally *total = &batch->tally->basic_blocks[batch->strand->block];
  for (uint64_t rest = active->warps; rest;) {
    const wp_block *block = wp_take_block(batch, &rest);
    int64_t *of = counters_of(batch, block);
    if (block->is_scalar) {
      of[WP_SCALAR_INSTRUCTIONS] += cost;
      total->scalar_runs++;
      continue;
    }
    wp_block_tally own = {0};
    for (uint64_t warps = active->warps & block->warps; warps; own.warps++) {
      int warp = wp_take_bit(&warps);
      own.lanes += population(active->bits[warp]);
      own.divergent_warps += active->bits[warp] != batch->started.bits[warp];
    }
    of[WP_WARP_INSTRUCTIONS] += cost * own.warps;
    of[WP_WARP_ACTIVE_LANES] += cost * own.lanes;
    of[WP_DIVERGENT_INSTRUCTIONS] += cost * own.divergent_warps;
    total->warps += own.warps;
    total->lanes += own.lanes;
    total->divergent_warps += own.divergent_warps;
  }
}

// Lists the distinct units of 2^log2 bytes that a warp's active lanes start in. Neighbours that share one
// form a run, and `starts` marks each run's first lane.
static int list_units(const wp_access *access, int warp, uint32_t starts, int log2, int64_t *units) {
  int count = 0;
  int64_t greatest = -1;
  for (uint64_t lanes = access->lanes->bits[warp]; lanes;) {
    int lane = wp_lowest_bit(lanes);
    uint64_t later_starts = starts & (~UINT64_C(1) << lane);
    lanes &= -(later_starts & -later_starts);
    int64_t unit = (access->start + wp_offset_of(access, warp * WP_WARP_LANES + lane)) >> log2;
    int known = unit > greatest ? count : 0;
    while (known < count && units[known] != unit) known++;
    if (known == count) units[count++] = unit;
    greatest = wp_max(greatest, unit);
  }
  return count;
}

// The data cache is taken to be direct-mapped, and empty when a block starts. Returns the misses.
static int fetch_sectors(const wp_batch *batch, const wp_block *block, const wp_access *access,
                         const int64_t *sectors, int count) {
  enum { BUFFER_SPACING = 197 };  // so that tensors which are read side by side do not share lines
  const uint64_t buffer = (uint64_t)(access->buffer - batch->launch->buffers);
  int misses = 0;
  for (int i = 0; i < count; i++) {
    uint64_t *line =
        &block->cached_sectors[((uint64_t)sectors[i] + buffer * BUFFER_SPACING) % WP_CACHE_LINES];
    uint64_t tag = buffer << WP_BUFFER_SHIFT | (uint64_t)sectors[i];
    misses += *line != tag;
    *line = tag;
  }
  return misses;
}

static void count_global(const wp_batch *batch, const wp_block *block, const wp_access *access,
                         const uint32_t *starts, wp_access_tally *total) {
  const wp_instruction *instruction = access->instruction;
  const bool is_cached = instruction->opcode == WP_OP_LOAD && !instruction->mode;
  int64_t accesses = 0, lanes = 0, sectors = 0, fetches = 0, fetched = 0;
  for (uint64_t warps = access->warps & block->warps; warps; accesses++) {
    int warp = wp_take_bit(&warps);
    int64_t touched[WP_WARP_LANES];
    int count = list_units(access, warp, starts[warp], WP_SECTOR_SHIFT, touched);
    int misses = is_cached ? fetch_sectors(batch, block, access, touched, count) : count;
    lanes += population(access->lanes->bits[warp]);
    sectors += count;
    fetched += misses;
    fetches += misses > 0;
  }
  int64_t *of = counters_of(batch, block);
  if (instruction->opcode != WP_OP_STORE) {
    of[WP_GM_READ_BYTES] += lanes * instruction->bytes;
    of[WP_L2_READ_BYTES] += fetched * WP_SECTOR_BYTES;
  }
  if (instruction->opcode != WP_OP_LOAD) {
    of[WP_GM_WRITE_BYTES] += lanes * instruction->bytes;
    of[WP_L2_WRITE_BYTES] += sectors * WP_SECTOR_BYTES;
  }
  if (block->is_scalar) return;
  if (instruction->result != WP_NO_REGISTER) of[WP_WARP_FETCHES] += fetches;
  of[WP_WARP_ACCESSES] += accesses;
  of[WP_WARP_SECTORS] += sectors;
  total->accesses += accesses;
  total->sectors += sectors;
}

// The extra turns that the fullest sub-bank takes.
static int bank_conflicts(const wp_access *access, int warp, uint32_t starts) {
  if (access->host.layout->contiguous >> warp & 1) return 0;
  int64_t words[WP_WARP_LANES];
  uint8_t queues[SUB_BANKS] = {0};
  int longest = 1;
  for (int i = list_units(access, warp, starts, LOG2_SUB_BANK, words) - 1; i >= 0; i--)
    longest = (int)wp_max(longest, ++queues[words[i] % SUB_BANKS]);
  return longest - 1;
}

static void count_ub(const wp_batch *batch, const wp_access *access, const uint32_t *starts,
                     wp_access_tally *total) {
  int64_t *of = counters_of(batch, access->block);
  for (uint64_t warps = access->warps; warps;) {
    int warp = wp_take_bit(&warps);
    int conflicts = bank_conflicts(access, warp, starts[warp]);
    of[WP_WARP_UB_ACCESSES]++;
    of[WP_WARP_BANK_CONFLICTS] += conflicts;
    total->ub_accesses++;
    total->bank_conflicts += conflicts;
  }
}

void wp_count_access(wp_batch *batch, const wp_access *access) {
  wp_access_tally *total = &batch->tally->instructions[access->instruction - wp_code_of(batch)->instructions];
  if (access->block && (access->block->is_scalar || access->buffer->residence == WP_IN_SCALAR_STACK)) return;
  uint32_t starts[WP_MAX_WARPS];
  batch->launch->memory_loops->find_runs(starts, access->vector->words,
                                         (uint32_t)(access->start + access->offset),
                                         access->block ? LOG2_SUB_BANK : WP_SECTOR_SHIFT, access->warps);
  if (access->block) {
    count_ub(batch, access, starts, total);
    return;
  }
  for (uint64_t warps = access->warps; warps;)
    count_global(batch, wp_take_block(batch, &warps), access, starts, total);
}
