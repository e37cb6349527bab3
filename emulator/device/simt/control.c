// The instructions that end a basic block.
#include "emulator/device/simt/checks/checks.h"
#include "emulator/device/simt/counting.h"
#include "emulator/device/simt/instructions.h"
#include "emulator/device/simt/strand.h"

enum { POLLS_PER_TURN = 32 };

static const wp_edge *edges_of(const wp_batch *batch) {
  return wp_code_of(batch)->blocks[batch->strand->block].edges;
}

static wp_lanes *take_active(wp_batch *batch) {
  wp_lanes *lanes = batch->strand->active;
  batch->strand->active = NULL;
  return lanes;
}

static void read_moves(const wp_batch *batch, const wp_edge *edge, wp_value *moved) {
  const wp_move *moves = wp_code_of(batch)->moves + edge->first_move;
  for (int i = 0; i < edge->move_count; i++) moved[i] = wp_retain(batch->strand->registers[moves[i].from]);
}

static void follow(wp_batch *batch, const wp_edge *edge, wp_lanes *lanes) {
  read_moves(batch, edge, batch->moved);
  wp_strand_deliver(batch, edge, batch->moved, lanes);
}

// Lanes that go round a polling loop would otherwise starve those that could end it.
static void count_poll(wp_batch *batch, const wp_edge *edge) {
  wp_strand *strand = batch->strand;
  if (!batch->launch->ends_polling_loop[strand->block]) return;
  if (edge->target > strand->block || !strand->waiting[edge->target]) return;
  strand->polls++;
  if (strand->polls % POLLS_PER_TURN != 0) return;
  wp_strand_yield(batch, edge->target);
  batch->state = WP_BATCH_YIELDED;
}

static void send_all(wp_batch *batch, const wp_edge *edge) {
  follow(batch, edge, take_active(batch));
  count_poll(batch, edge);
}

void wp_execute_jump(wp_batch *batch, const wp_instruction *instruction) {
  (void)instruction;
  send_all(batch, edges_of(batch));
}

void wp_execute_branch(wp_batch *batch, const wp_instruction *instruction) {
  const wp_edge *edges = edges_of(batch);
  wp_value condition = wp_operand_of(batch, instruction, 0);
  if (!condition.vector) {
    send_all(batch, &edges[condition.scalar ? 0 : 1]);
    return;
  }
  wp_lanes *sides[] = {take_active(batch), wp_new_lanes(batch)};
  batch->values.loops->split(sides[0], sides[1], wp_bits_of(condition), wp_flip_of(condition));
  // One edge's moves may write what the other's read.
  wp_value *moved[] = {batch->moved, batch->moved + edges[0].move_count};
  for (int side = 0; side < 2; side++) {
    if (sides[side]->warps) read_moves(batch, &edges[side], moved[side]);
  }
  for (int side = 0; side < 2; side++) {
    if (sides[side]->warps) {
      wp_strand_deliver(batch, &edges[side], moved[side], sides[side]);
    } else {
      wp_free_lanes(batch, sides[side]);
    }
  }
  count_poll(batch, edges[1].target < edges[0].target ? &edges[1] : &edges[0]);  // the one that may go back
}

void wp_execute_return(wp_batch *batch, const wp_instruction *instruction) {
  (void)instruction;
  wp_free_lanes(batch, take_active(batch));
}

// The active warps of the blocks whose threads are all active.
static uint64_t whole_blocks(wp_batch *batch) {
  const wp_lanes *active = wp_active(batch);
  if (memcmp(active->bits, batch->started.bits, sizeof active->bits) == 0) return active->warps;
  uint64_t whole = 0;
  for (uint64_t warps = active->warps; warps;) {
    const wp_block *block = wp_take_block(batch, &warps);
    int first = wp_lowest_bit(block->warps);
    size_t bytes = (size_t)batch->launch->stripe_lanes / WP_WARP_LANES * sizeof active->bits[0];
    if (memcmp(active->bits + first, batch->started.bits + first, bytes) == 0)
      whole |= active->warps & block->warps;
  }
  return whole;
}

// A join is a barrier after which only the scalar code's lane goes on.
void wp_execute_barrier(wp_batch *batch, const wp_instruction *instruction) {
  wp_strand_unpark(batch);
  uint64_t whole = whole_blocks(batch);
  wp_lanes *lanes = take_active(batch);
  if (lanes->warps & ~whole) wp_strand_park(batch, wp_take_warps(batch, lanes, ~whole));
  if (!whole) {
    wp_free_lanes(batch, lanes);
    return;
  }
  const bool joins = instruction->opcode == WP_OP_JOIN;
  while (whole && (batch->tally || joins)) {
    wp_block *block = wp_take_block(batch, &whole);
    if (batch->tally) wp_order_at_barrier(batch, block);
    if (!joins) continue;
    wp_start_threads(batch, block, 1, lanes);
    block->is_scalar = true;
  }
  follow(batch, edges_of(batch), lanes);
}

void wp_execute_sync_all(wp_batch *batch, const wp_instruction *instruction) {
  (void)instruction;
  follow(batch, edges_of(batch), take_active(batch));
  batch->state = WP_BATCH_AT_SYNC;
}

static bool size_block(wp_batch *batch, const wp_instruction *instruction, wp_block *block, wp_lanes *lanes) {
  uint32_t dims[3];
  int64_t threads = 1;
  for (int axis = 0; axis < 3; axis++) {
    dims[axis] =
        (uint32_t)wp_lane_of(wp_operand_of(batch, instruction, axis), WP_TYPE_WORD, wp_first_lane_of(block));
    threads = wp_mul_sat(threads, dims[axis]);
  }
  const int replaced = batch->launch->request.launch_bound;
  if (batch->launch->request.fills_launch_bound) {
    threads = replaced;
    memcpy(dims, (uint32_t[]){(uint32_t)replaced, 1, 1}, sizeof dims);
  }
  const int64_t stated = replaced ? replaced : wp_fork_bound(instruction);
  const int64_t bound = wp_min(stated, batch->launch->stripe_lanes);
  if (threads < 1 || threads > bound) {
    wp_error_append(wp_fault_thread(batch, instruction, wp_first_lane_of(block), "launch_bound"),
                    " starts %u x %u x %u threads; there must be 1 to %ld, the launch bound", dims[0],
                    dims[1], dims[2], bound);
    return false;
  }
  batch->knows_thread_indices &= memcmp(block->dims, dims, sizeof dims) == 0;
  memcpy(block->dims, dims, sizeof dims);
  wp_start_threads(batch, block, threads, lanes);
  block->is_scalar = false;
  if (!batch->tally) return true;
  wp_share_out_registers(batch, block, stated, instruction->number);
  wp_order_at_barrier(batch, block);
  return true;
}

static wp_value broadcast(wp_batch *batch, wp_register_type type, wp_value value, uint64_t warps) {
  if (!value.vector) return value;
  uint64_t of_each_warp[WP_MAX_WARPS];
  for (uint64_t rest = warps; rest;) {
    const wp_block *block = wp_take_block(batch, &rest);
    wp_set_for_block(of_each_warp, block, wp_lane_of(value, type, wp_first_lane_of(block)));
  }
  return wp_fill_warps(&batch->values, type, of_each_warp, warps);
}

void wp_execute_fork(wp_batch *batch, const wp_instruction *instruction) {
  const wp_bytecode *code = wp_code_of(batch);
  const wp_edge *edge = edges_of(batch);
  const uint64_t whole = whole_blocks(batch);
  wp_lanes *lanes = take_active(batch);
  if (lanes->warps & ~whole) {  // only a program that forks from its threads
    wp_fault_barrier(batch, instruction, lanes);
    return;
  }
  for (uint64_t warps = whole; warps;) {
    if (!size_block(batch, instruction, wp_take_block(batch, &warps), lanes)) return;
  }
  if (batch->tally) wp_count_started(batch, lanes);
  for (int i = 0; i < edge->move_count; i++) {
    uint16_t from = code->moves[edge->first_move + i].from;
    batch->moved[i] =
        broadcast(batch, code->register_types[from], batch->strand->registers[from], lanes->warps);
  }
  wp_strand_deliver(batch, edge, batch->moved, lanes);
}

void wp_execute_trap_if(wp_batch *batch, const wp_instruction *instruction) {
  wp_value condition = wp_operand_of(batch, instruction, 0);
  if (!condition.vector && !condition.scalar) return;
  wp_lanes trapped = *wp_active(batch);
  wp_lanes others;
  batch->values.loops->split(&trapped, &others, wp_bits_of(condition), wp_flip_of(condition));
  if (trapped.warps) wp_fault_trap(batch, instruction, wp_first_lane(&trapped), instruction->mode);
}
