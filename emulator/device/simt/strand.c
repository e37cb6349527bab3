#include "emulator/device/simt/strand.h"

static uint32_t block_count(const wp_batch *batch) { return wp_code_of(batch)->header->block_count; }

static void unite(wp_lanes *restrict lanes, const wp_lanes *restrict more) {
  for (int warp = 0; warp < WP_MAX_WARPS; warp++) lanes->bits[warp] |= more->bits[warp];
  lanes->warps |= more->warps;
}

wp_lanes *wp_take_warps(wp_batch *batch, wp_lanes *lanes, uint64_t warps) {
  wp_lanes *taken = wp_new_lanes(batch);
  *taken = (wp_lanes){.warps = lanes->warps & warps};
  lanes->warps &= ~warps;
  for (warps = taken->warps; warps;) {
    int warp = wp_take_bit(&warps);
    taken->bits[warp] = lanes->bits[warp];
    lanes->bits[warp] = 0;
  }
  return taken;
}

static uint64_t with_bit(uint64_t bits, int number, bool is_set) {
  return is_set ? bits | wp_bit(number) : bits & ~wp_bit(number);
}

void wp_start_threads(wp_batch *batch, wp_block *block, int64_t threads, wp_lanes *lanes) {
  block->threads = threads;
  for (uint64_t warps = block->warps; warps; threads -= WP_WARP_LANES) {
    const int warp = wp_take_bit(&warps);
    const uint32_t bits = (uint32_t)(wp_bit((int)wp_clamp(threads, 0, WP_WARP_LANES)) - 1);
    lanes->bits[warp] = batch->started.bits[warp] = bits;
    lanes->warps = with_bit(lanes->warps, warp, bits != 0);
    batch->started.warps = with_bit(batch->started.warps, warp, bits != 0);
  }
}

static void set_waiting(wp_strand *strand, uint32_t block, wp_lanes *lanes) {
  strand->waiting[block] = lanes;
  strand->occupied[block / 64] = with_bit(strand->occupied[block / 64], (int)(block % 64), lanes != NULL);
}

// Lanes that belong to neither set take the incoming values too, which keeps leftovers out of a vector's
// span.
static void choose_incoming(uint32_t *restrict bits, const wp_lanes *incoming, const wp_lanes *staying) {
  for (int warp = 0; warp < WP_MAX_WARPS; warp++)
    bits[warp] = ~staying->bits[warp] & (incoming->bits[warp] ? UINT32_MAX : 0);
}

void wp_strand_deliver(wp_batch *batch, const wp_edge *edge, const wp_value *moved, wp_lanes *lanes) {
  const wp_bytecode *code = wp_code_of(batch);
  const wp_move *moves = code->moves + edge->first_move;
  wp_strand *strand = batch->strand;
  wp_lanes *earlier = strand->waiting[edge->target];
  if (!earlier) {
    for (int i = 0; i < edge->move_count; i++)
      wp_assign(&batch->values, &strand->registers[moves[i].to], moved[i]);
    set_waiting(strand, edge->target, lanes);
    return;
  }
  uint32_t bits[WP_MAX_WARPS];
  choose_incoming(bits, lanes, earlier);
  for (int i = 0; i < edge->move_count; i++) {
    wp_blend(&batch->values, code->register_types[moves[i].to], &strand->registers[moves[i].to], bits,
             moved[i], lanes->warps, earlier->warps);
    wp_release(&batch->values, moved[i]);
  }
  unite(earlier, lanes);
  wp_free_lanes(batch, lanes);
}

static wp_strand *next_strand(wp_batch *batch, bool is_in_use) {
  const int count = (int)wp_min(batch->launch->strands, WP_PARKING_STRAND);
  for (int step = 1; step <= count; step++) {
    wp_strand *strand = &batch->strands[(batch->strand - batch->strands + step) % count];
    if (strand->is_in_use == is_in_use) return strand;
  }
  return NULL;
}

static void end_strand(wp_batch *batch, wp_strand *strand) {
  const wp_bytecode_header *header = wp_code_of(batch)->header;
  for (uint32_t i = header->constant_count; i < header->register_count; i++)
    wp_assign(&batch->values, &strand->registers[i], wp_uniform(0));
  strand->is_in_use = false;
  strand->active = NULL;
}

bool wp_strand_enter_next(wp_batch *batch) {
  for (wp_strand *strand = batch->strand; strand; strand = next_strand(batch, true)) {
    batch->strand = strand;
    for (uint32_t first = 0; first < block_count(batch); first += 64) {
      if (!strand->occupied[first / 64]) continue;
      strand->block = first + (uint32_t)wp_lowest_bit(strand->occupied[first / 64]);
      strand->next_instruction = wp_block_start(wp_code_of(batch), strand->block);
      strand->active = strand->waiting[strand->block];
      set_waiting(strand, strand->block, NULL);
      return true;
    }
    end_strand(batch, strand);
  }
  return false;
}

// Vectors are shared, so a copy of the registers costs no lane work.
static wp_strand *copy_strand(wp_batch *batch) {
  const wp_bytecode_header *header = wp_code_of(batch)->header;
  wp_strand *copy = next_strand(batch, false);
  for (uint32_t i = header->constant_count; copy && i < header->register_count; i++)
    copy->registers[i] = wp_retain(batch->strand->registers[i]);
  return copy;
}

static void carry_registers(wp_batch *batch, wp_strand *to, const wp_strand *from, const wp_lanes *lanes) {
  const wp_bytecode *code = wp_code_of(batch);
  for (uint32_t i = code->header->constant_count; i < code->header->register_count; i++) {
    wp_blend(&batch->values, code->register_types[i], &to->registers[i], lanes->bits, from->registers[i],
             lanes->warps, batch->started.warps);
  }
}

void wp_strand_park(wp_batch *batch, wp_lanes *lanes) {
  wp_strand *parking = &batch->strands[WP_PARKING_STRAND];
  carry_registers(batch, parking, batch->strand, lanes);
  set_waiting(parking, batch->strand->block, lanes);
  batch->parked_places++;
}

void wp_strand_unpark(wp_batch *batch) {
  wp_strand *strand = batch->strand, *parking = &batch->strands[WP_PARKING_STRAND];
  wp_lanes *lanes = parking->waiting[strand->block];
  if (!lanes) return;
  carry_registers(batch, strand, parking, lanes);
  unite(strand->active, lanes);
  wp_free_lanes(batch, lanes);
  set_waiting(parking, strand->block, NULL);
  if (--batch->parked_places == 0) end_strand(batch, parking);
}

// Warps are independent of one another, so parting them never changes what a sound kernel computes.
static void part_from(wp_batch *batch, uint64_t polling_warps) {
  wp_strand *strand = batch->strand;
  wp_strand *rest = NULL;
  for (uint32_t block = 0; block < block_count(batch); block++) {
    wp_lanes *lanes = strand->waiting[block];
    if (!lanes || !(lanes->warps & ~polling_warps)) continue;
    if (!rest) rest = copy_strand(batch);
    if (!rest) return;
    rest->is_in_use = true;
    set_waiting(rest, block, wp_take_warps(batch, lanes, ~polling_warps));
    if (lanes->warps) continue;
    wp_free_lanes(batch, lanes);
    set_waiting(strand, block, NULL);
  }
}

void wp_strand_yield(wp_batch *batch, uint32_t block) {
  part_from(batch, batch->strand->waiting[block]->warps);
  batch->strand = next_strand(batch, true);
}
