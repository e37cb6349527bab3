#include "emulator/device/simt/batch.h"

#include "emulator/device/simt/checks/checks.h"
#include "emulator/device/simt/counting.h"
#include "emulator/device/simt/instructions.h"
#include "emulator/device/simt/strand.h"

// Beside the registers: the coordinates, and what one instruction holds while it works.
enum { SPARE_VECTORS = 16, SPARE_LANE_SETS = 4 };

static size_t vector_slots(const wp_simt_launch *launch) {
  const wp_bytecode_header *header = launch->request.code.header;
  return (size_t)(header->register_count - header->constant_count) * (size_t)launch->strands +
         (size_t)launch->most_moves + WP_MAX_KEEPSAKES + SPARE_VECTORS;
}

// No lane is in two sets.
static size_t lane_set_slots(const wp_simt_launch *launch) {
  int64_t places = ((int64_t)launch->request.code.header->block_count + 1) * launch->strands;
  return (size_t)wp_min(places, launch->batch_lanes) + SPARE_LANE_SETS;
}

// Hands out the parts of one allocation, or with no memory only adds up their sizes.
typedef struct {
  char *memory;
  size_t used;
} carver;

static void *carve(carver *from, int64_t count, size_t item_bytes) {
  void *part = from->memory ? from->memory + from->used : NULL;
  from->used += (size_t)wp_round_up(count * (int64_t)item_bytes, 64);
  return part;
}

static size_t carve_tables(wp_batch *batch, const wp_simt_launch *launch, char *memory) {
  const wp_bytecode_header *header = launch->request.code.header;
  const bool checked = launch->request.checked;
  carver from = {memory};
  for (wp_strand *strand = batch->strands; strand < batch->strands + launch->strands; strand++) {
    strand->registers = carve(&from, header->register_count, sizeof(wp_value));
    strand->waiting = carve(&from, header->block_count, sizeof(wp_lanes *));
    strand->occupied = carve(&from, header->block_count / 64 + 1, sizeof(uint64_t));
  }
  batch->memos = carve(&from, header->instruction_count, sizeof(wp_memo));
  batch->moved = carve(&from, launch->most_moves, sizeof(wp_value));
  batch->private_memory = carve(&from, launch->private_bytes * launch->batch_lanes + WP_TENSOR_PADDING, 1);
  if (launch->fences) batch->thread_orders = carve(&from, launch->batch_lanes, sizeof(wp_thread_order));
  if (checked) batch->seen_ub_words = carve(&from, launch->ub_bytes / 8 + 1, sizeof(uint32_t));
  for (wp_block *block = batch->blocks; block < batch->blocks + launch->batch_blocks; block++) {
    block->memory = carve(&from, launch->block_bytes + WP_TENSOR_PADDING, 1);
    if (!checked) continue;
    int64_t cells = (launch->ub_bytes >> launch->ub_log2_grain) + 1;
    block->cached_sectors = carve(&from, WP_CACHE_LINES, sizeof(uint64_t));
    block->fetchers = carve(&from, WP_CACHE_LINES, sizeof(uint32_t));
    if (!wp_has_shadows(launch)) continue;
    block->ub_shadow.writers = carve(&from, cells, sizeof(uint64_t));
    block->ub_shadow.last = carve(&from, cells, sizeof(uint64_t));
    block->ub_shadow.others = carve(&from, cells, sizeof(uint64_t));
    block->ub_shadow.log2_grain = launch->ub_log2_grain;
  }
  return from.used;
}

int64_t wp_batch_bytes(const wp_simt_launch *launch) {
  wp_batch scratch;
  return (int64_t)(sizeof scratch + carve_tables(&scratch, launch, NULL) +
                   vector_slots(launch) * (wp_vector_bytes(launch->batch_lanes) + wp_mask_bytes()) +
                   lane_set_slots(launch) * sizeof(wp_lanes));
}

static void mark_stripes(wp_batch *batch) {
  const wp_simt_launch *launch = batch->launch;
  const int stripe_warps = launch->stripe_lanes / WP_WARP_LANES;
  uint64_t numbers[WP_MAX_WARPS] = {0};
  for (int i = 0; i < launch->batch_blocks; i++) {
    wp_block *block = &batch->blocks[i];
    block->warps = wp_first_warps(stripe_warps) << (i * stripe_warps);
    for (int axis = 0; axis < 3; axis++) block->dims[axis] = (uint32_t)launch->request.block[axis];
    wp_set_for_block(numbers, block, (uint64_t)i);
  }
  for (int warp = 0; warp < launch->batch_lanes / WP_WARP_LANES; warp++)
    batch->stripe_of_warp[warp] = (uint8_t)numbers[warp];
  batch->stripe_numbers = wp_fill_warps(&batch->values, WP_TYPE_WORD, numbers, wp_all_warps(batch));
}

wp_batch *wp_batch_create(wp_simt_launch *launch) {
  wp_batch *batch = aligned_alloc(_Alignof(wp_batch), sizeof *batch);
  if (!batch) return NULL;
  *batch = (wp_batch){.launch = launch, .values.loops = launch->value_loops};
  batch->tables = calloc(1, carve_tables(batch, launch, NULL));
  if (!batch->tables ||
      !wp_slab_init(&batch->values.vectors, wp_vector_bytes(launch->batch_lanes), vector_slots(launch)) ||
      !wp_slab_init(&batch->values.masks, wp_mask_bytes(), vector_slots(launch)) ||
      !wp_slab_init(&batch->lane_sets, sizeof(wp_lanes), lane_set_slots(launch))) {
    wp_batch_destroy(batch);
    return NULL;
  }
  carve_tables(batch, launch, batch->tables);
  const wp_bytecode *code = &launch->request.code;
  for (int strand = 0; strand < launch->strands; strand++) {
    for (uint32_t i = 0; i < code->header->constant_count; i++)
      batch->strands[strand].registers[i] = wp_uniform(code->constants[i]);
  }
  batch->zeros = wp_new_vector(&batch->values, false, UINT64_MAX);  // a slab's first slot is fresh
  mark_stripes(batch);
  return batch;
}

void wp_batch_destroy(wp_batch *batch) {
  if (!batch) return;
  free(batch->values.vectors.memory);
  free(batch->values.masks.memory);
  free(batch->lane_sets.memory);
  free(batch->tables);
  free(batch);
}

// Most blocks follow the one before them along x, which spares the divisions.
static void place_in_grid(wp_block *block, const wp_block *before, const int64_t grid[3]) {
  if (before && before->index[0] + 1 < grid[0]) {
    memcpy(block->index, before->index, sizeof block->index);
    block->index[0]++;
    return;
  }
  block->index[0] = (uint32_t)(block->number % grid[0]);
  block->index[1] = (uint32_t)(block->number / grid[0] % grid[1]);
  block->index[2] = (uint32_t)(block->number / grid[0] / grid[1]);
}

// The same lanes start every time, but in the last batch.
static void start_threads(wp_batch *batch, int block_count) {
  const int64_t *dims = batch->launch->request.block;
  if (block_count != batch->block_count) {
    batch->first_lanes = (wp_lanes){.warps = 0};
    for (int i = 0; i < block_count; i++)
      wp_start_threads(batch, &batch->blocks[i], dims[0] * dims[1] * dims[2], &batch->first_lanes);
  }
  batch->block_count = block_count;
  batch->started = batch->first_lanes;
}

// Memory starts as zeros, so that even a faulty kernel's results do not depend on the blocks that ran before.
static void begin_block(wp_batch *batch, wp_block *block, int64_t number) {
  const wp_simt_launch *launch = batch->launch;
  block->number = number;
  place_in_grid(block, block > batch->blocks ? block - 1 : NULL, launch->request.grid);
  block->is_scalar = launch->request.code.header->is_mixed;
  wp_free_allocations(batch, block);
  if (launch->block_bytes > 0) {
    memset(block->memory, 0, (size_t)launch->allocation_start);
    memset(block->memory + launch->ub_bytes, 0, (size_t)(launch->block_bytes - launch->ub_bytes));
  }
  if (!batch->tally) return;
  block->core = number % launch->request.device.cores;
  block->cache_lines = WP_CACHE_LINES;
  memset(block->cached_sectors, 0, WP_CACHE_LINES * sizeof *block->cached_sectors);
  wp_order_at_start(batch, block);
}

void wp_batch_begin(wp_batch *batch, int64_t first) {
  const wp_simt_launch *launch = batch->launch;
  start_threads(batch, (int)wp_min(launch->blocks - first, launch->batch_blocks));
  wp_lanes *lanes = wp_new_lanes(batch);
  *lanes = batch->started;
  for (int i = 0; i < batch->block_count; i++) begin_block(batch, &batch->blocks[i], first + i);
  memset(batch->private_memory, 0, (size_t)(launch->private_bytes * launch->batch_lanes));
  if (batch->tally && !wp_code_of(batch)->header->is_mixed) wp_count_started(batch, lanes);
  batch->state = WP_BATCH_RUNNING;
  batch->strand = batch->strands;
  batch->strand->is_in_use = true;
  wp_strand_deliver(batch, &(wp_edge){.target = 0}, NULL, lanes);
}

static wp_execute *executor_of(wp_opcode opcode) {
  static wp_execute *const executors[WP_OPCODE_COUNT] = {
      [WP_OP_ADD] = wp_execute_add,
      [WP_OP_FADD] = wp_execute_floats,
      [WP_OP_FSUB] = wp_execute_floats,
      [WP_OP_FMUL] = wp_execute_floats,
      [WP_OP_FDIV] = wp_execute_floats,
      [WP_OP_AND] = wp_execute_logic,
      [WP_OP_OR] = wp_execute_logic,
      [WP_OP_XOR] = wp_execute_logic,
      [WP_OP_SELECT] = wp_execute_select,
      [WP_OP_MATH] = wp_execute_math,
      [WP_OP_COORDINATE] = wp_execute_coordinate,
      [WP_OP_ARGUMENT] = wp_execute_argument,
      [WP_OP_TILING_KEY] = wp_execute_argument,
      [WP_OP_BALLOT] = wp_execute_ballot,
      [WP_OP_SHUFFLE] = wp_execute_shuffle,
      [WP_OP_REDUCE] = wp_execute_reduce,
      [WP_OP_LOAD] = wp_execute_load,
      [WP_OP_STORE] = wp_execute_store,
      [WP_OP_ATOMIC] = wp_execute_atomic,
      [WP_OP_FENCE] = wp_execute_fence,
      [WP_OP_UB_ALLOCATE] = wp_execute_ub_allocate,
      [WP_OP_UB_RELEASE] = wp_execute_ub_release,
      [WP_OP_TRAP_IF] = wp_execute_trap_if,
      [WP_OP_JUMP] = wp_execute_jump,
      [WP_OP_BRANCH] = wp_execute_branch,
      [WP_OP_RETURN] = wp_execute_return,
      [WP_OP_BARRIER] = wp_execute_barrier,
      [WP_OP_SYNC_ALL] = wp_execute_sync_all,
      [WP_OP_FORK] = wp_execute_fork,
      [WP_OP_JOIN] = wp_execute_barrier,
  };
  if (executors[opcode]) return executors[opcode];
  return opcode < WP_OP_EQUAL ? wp_execute_lanes : wp_execute_compare;
}

bool wp_batch_enter(wp_batch *batch) {
  if (batch->strand->active) return true;
  if (!wp_strand_enter_next(batch)) {
    if (wp_check_nothing_parked(batch)) batch->state = WP_BATCH_DONE;
    return false;
  }
  if (batch->tally) wp_count_basic_block(batch);
  return true;
}

void wp_batch_run(wp_batch *batch, int *instructions) {
  const wp_instruction *program = wp_code_of(batch)->instructions;
  int left = *instructions;
  for (; left > 0 && batch->state == WP_BATCH_RUNNING && wp_batch_enter(batch); left--) {
    if (left % WP_FETCH_INTERVAL == 0) wp_streams_fetch(&batch->streams);
    const wp_instruction *instruction = &program[batch->strand->next_instruction++];
    executor_of(instruction->opcode)(batch, instruction);
  }
  *instructions = left;
}
