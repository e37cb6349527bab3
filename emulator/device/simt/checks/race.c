// race: two threads' accesses to one byte, one of them a write, that are not both atomic and that nothing
// orders. stamps.h has the rule. Here it is applied to a whole warp where that finds nothing, and otherwise
// lane by lane.
#include "emulator/device/simt/checks/checks.h"
#include "emulator/device/simt/page_lock.h"

enum { FEW_LANES = 8 };  // which are quicker one by one

// One block's part of an access. It is all copied here, where the compiler can see that no store changes it.
typedef struct {
  wp_batch *batch;
  const wp_access *access;
  wp_stamp_rules rules;
  wp_shadow shadow;
  const int32_t *offsets;
  int64_t offset, bytes;
  char *base;
  bool is_global;
  uint64_t lane_0_stamp;  // without its kind
  int64_t written_cells;
  wp_page_hold hold;
} watch;

WP_LANE_INLINE watch begin_watch(wp_batch *batch, const wp_access *access, const wp_block *block,
                                 bool defines) {
  const wp_simt_launch *launch = batch->launch;
  const uint64_t first_thread = (uint64_t)block->number * (uint64_t)launch->stripe_lanes + 1;
  const uint64_t instruction = (uint64_t)(access->instruction - wp_code_of(batch)->instructions);
  return (watch){
      .batch = batch,
      .access = access,
      .rules = {launch->thread_shift, first_thread, (uint64_t)launch->stripe_lanes, wp_last_tick(launch),
                block->barrier_tick, launch->sync_tick, defines, access->buffer->starts_unwritten},
      .shadow = *wp_shadow_of(access),
      .offsets = access->vector->words,
      .offset = access->start + access->offset,
      .bytes = access->instruction->bytes,
      .base = access->host.base,
      .is_global = !access->block,
      .lane_0_stamp = (first_thread - (uint64_t)wp_first_lane_of(block)) << launch->thread_shift |
                      (uint64_t)block->tick << WP_STAMP_TICK_SHIFT |
                      instruction << WP_STAMP_INSTRUCTION_SHIFT};
}

WP_LANE_INLINE void end_watch(watch *self) {
  wp_end_hold(&self->hold);
  self->batch->tally->written_cells[self->access->buffer - self->batch->launch->buffers] +=
      self->written_cells;
}

WP_LANE_INLINE uint64_t stamp_of(const watch *self, int lane, wp_access_kind kind) {
  return self->lane_0_stamp + ((uint64_t)lane << self->rules.thread_shift) + kind;
}

static bool report(wp_batch *batch, const wp_access *access, int lane, uint64_t other) {
  static const char *const deeds[] = {[WP_PLAIN_READ] = "read",
                                      [WP_VOLATILE_READ] = "read",
                                      [WP_ATOMIC_ACCESS] = "atomically updated",
                                      [WP_PLAIN_WRITE] = "wrote"};
  const wp_simt_launch *launch = batch->launch;
  const wp_bytecode *code = wp_code_of(batch);
  const wp_source_line *line =
      &code->lines[code->instructions[(uint16_t)(other >> WP_STAMP_INSTRUCTION_SHIFT)].line];
  const char *file = wp_bytecode_text(code, line->file);
  const int64_t number = (int64_t)(other >> launch->thread_shift) - 1;
  const int64_t block = number / launch->stripe_lanes;
  const int64_t thread = number % launch->stripe_lanes;
  wp_error_append(wp_fault_access(batch, access, lane, "race"),
                  ", which block %ld, thread %ld %s at %s:%u, and %s", block, thread,
                  deeds[wp_kind_of(other)], wp_short_path(file), line->line,
                  block == wp_block_of(batch, lane)->number ? "no barrier lies between them"
                                                            : "nothing orders the two blocks");
  wp_error_add_text(&batch->fault, "other_file", file);
  wp_error_add_number(&batch->fault, "other_line", line->line);
  wp_error_add_number(&batch->fault, "other_block", block);
  wp_error_add_number(&batch->fault, "other_thread", thread);
  return false;
}

// A rival is no race if fences and atomics have ordered it.
__attribute__((cold)) static bool clear_rivals(wp_batch *batch, const wp_access *access, int lane,
                                               wp_cell rivals) {
  const wp_simt_launch *launch = batch->launch;
  const uint64_t stamps[] = {rivals.writer, rivals.last, rivals.other};
  for (int i = 0; i < WP_COUNT(stamps); i++) {
    uint32_t tick = (uint32_t)(stamps[i] >> WP_STAMP_TICK_SHIFT) & wp_last_tick(launch);
    const uint64_t thread = (stamps[i] >> launch->thread_shift) - 1;
    const bool is_atomic = wp_kind_of(stamps[i]) == WP_ATOMIC_ACCESS;
    if (stamps[i] && !(launch->fences && wp_was_published(batch, lane, thread, tick, is_atomic)))
      return report(batch, access, lane, stamps[i]);
  }
  return true;
}

static bool may_be_padding(const wp_instruction *access, bool is_first_cell) {
  if (access->opcode != WP_OP_LOAD) return false;
  return access->mode == WP_LOAD_SLICE || (access->mode == WP_LOAD_PADDED && !is_first_cell);
}

// Gives a cell, and those that one warp wrote with it, stamps of their own. Cells of a group that no warp
// wrote can lie in two pages, and so under two locks.
WP_LANE_INLINE void stamp_singly(const watch *self, int64_t cell) {
  if (!self->shadow.warp_writers) return;
  _Atomic uint64_t *group = &self->shadow.warp_writers[cell / WP_WARP_LANES];
  const uint64_t first_stamp = atomic_load_explicit(group, memory_order_relaxed);
  if (first_stamp == WP_STAMPED_SINGLY) return;
  uint64_t *writers = self->shadow.writers + cell / WP_WARP_LANES * WP_WARP_LANES;
  for (uint64_t lane = 0; first_stamp && lane < WP_WARP_LANES; lane++)
    writers[lane] = first_stamp + (lane << self->rules.thread_shift);
  atomic_store_explicit(group, WP_STAMPED_SINGLY, memory_order_relaxed);
}

// False unless the warp's write is the first access to a whole group of cells.
WP_LANE_INLINE bool stamp_together(watch *self, int64_t cell, int warp, uint32_t bits) {
  if (!self->shadow.warp_writers || bits != UINT32_MAX || cell % WP_WARP_LANES) return false;
  _Atomic uint64_t *group = &self->shadow.warp_writers[cell / WP_WARP_LANES];
  if (atomic_load_explicit(group, memory_order_relaxed)) return false;
  atomic_store_explicit(group, stamp_of(self, warp * WP_WARP_LANES, WP_PLAIN_WRITE), memory_order_relaxed);
  self->written_cells += WP_WARP_LANES;
  return true;
}

// `repeats` if the lane writes the value that the memory has.
WP_LANE_INLINE bool visit_lane(watch *self, int lane, wp_access_kind kind, bool repeats) {
  const wp_shadow *shadow = &self->shadow;
  const uint64_t own = stamp_of(self, lane, kind);
  const int64_t offset = self->offset + self->offsets[lane];
  for (int64_t at = offset >> shadow->log2_grain; at <= (offset + self->bytes - 1) >> shadow->log2_grain;
       at++) {
    stamp_singly(self, at);
    wp_cell cell = {shadow->writers[at], shadow->last ? shadow->last[at] : 0,
                    shadow->last ? shadow->others[at] : 0};
    if (wp_needs_a_value(&self->rules, cell) &&
        !may_be_padding(self->access->instruction, at == offset >> shadow->log2_grain)) {
      wp_fault_uninitialized(self->batch, self->access, lane);
      return false;
    }
    wp_cell rivals = wp_rivals_in(&self->rules, cell, own, kind);
    if (repeats) rivals.writer = 0;
    if ((rivals.writer | rivals.last | rivals.other) &&
        !clear_rivals(self->batch, self->access, lane, rivals))
      return false;
    if (self->rules.defines && !cell.writer) self->written_cells++;
    cell = wp_after_access(&self->rules, cell, own, kind);
    if (self->rules.defines) shadow->writers[at] = cell.writer;
    if (kind == WP_PLAIN_WRITE || !shadow->last) continue;
    shadow->last[at] = cell.last;
    shadow->others[at] = cell.other;
  }
  return true;
}

WP_LANE_INLINE bool has_one_cell_a_lane(const watch *self) {
  return self->bytes <= 1 << self->shadow.log2_grain && self->access->instruction->alignment >= self->bytes;
}

// The warps whose lanes have neighbouring cells.
WP_LANE_INLINE uint64_t regular_warps(const watch *self) {
  return has_one_cell_a_lane(self) && self->bytes == 1 << self->shadow.log2_grain
             ? self->access->host.layout->contiguous
             : 0;
}

WP_LANE_INLINE int stamp_warp(const watch *self, wp_shadow shadow, int64_t cell, int warp, uint32_t bits,
                              wp_access_kind kind) {
  const wp_stamp_rules rules = self->rules;
  return self->batch->launch->memory_loops->stamp_warp(
      &rules, &shadow, cell, bits, stamp_of(self, warp * WP_WARP_LANES, kind), wp_bit(rules.thread_shift));
}

// False if the warp needs a closer look.
WP_LANE_INLINE bool visit_warp(watch *self, int warp, uint32_t bits, wp_access_kind kind) {
  const int32_t offset = self->offsets[warp * WP_WARP_LANES];
  const char *first = self->base + offset;
  if (self->is_global && wp_page_of(first) != wp_page_of(first + WP_WARP_LANES * self->bytes - 1))
    return false;
  if (self->is_global) wp_hold_page(&self->hold, first);
  const int64_t cell = (self->offset + offset) >> self->shadow.log2_grain;
  if (kind == WP_PLAIN_WRITE && stamp_together(self, cell, warp, bits)) return true;
  stamp_singly(self, cell);
  stamp_singly(self, cell + WP_WARP_LANES - 1);
  int unwritten = stamp_warp(self, self->shadow, cell, warp, bits, kind);
  if (unwritten > 0 && self->rules.defines) self->written_cells += unwritten;
  return unwritten >= 0;
}

// The same for reads or atomics anywhere in the UB, whose cells are brought side by side. Returns the lanes
// that are left: all, or those whose cell another lane has just changed.
WP_LANE_INLINE uint32_t visit_scattered(watch *self, int warp, uint32_t bits, wp_access_kind kind) {
  const wp_shadow *shadow = &self->shadow;
  const int32_t *offsets = self->offsets + warp * WP_WARP_LANES;
  uint64_t writers[WP_WARP_LANES], last[WP_WARP_LANES], others[WP_WARP_LANES];
  for (int i = 0; i < WP_WARP_LANES; i++) {
    int64_t at = (self->offset + offsets[i]) >> shadow->log2_grain;
    writers[i] = shadow->writers[at];
    last[i] = shadow->last[at];
    others[i] = shadow->others[at];
  }
  if (stamp_warp(self, (wp_shadow){writers, last, others}, 0, warp, bits, kind) < 0) return bits;
  const uint64_t first_stamp = stamp_of(self, warp * WP_WARP_LANES, kind);
  uint32_t left = 0;
  for (uint64_t lanes = bits; lanes;) {
    const int i = wp_take_bit(&lanes);
    const int64_t at = (self->offset + offsets[i]) >> shadow->log2_grain;
    const uint64_t lanes_on = (shadow->last[at] - first_stamp) >> self->rules.thread_shift;
    const bool is_taken = lanes_on < (uint64_t)i &&
                          shadow->last[at] == stamp_of(self, warp * WP_WARP_LANES + (int)lanes_on, kind);
    left |= (uint32_t)is_taken << i;
    if (is_taken) continue;
    shadow->last[at] = last[i];
    shadow->others[at] = others[i];
  }
  return left;
}

// Of neighbours that read one address, the first and the last stand for them all, unless fences tell them
// apart.
static uint32_t ends_of_runs(const wp_batch *batch, uint32_t active, uint32_t starts) {
  if (batch->launch->fences) return active;
  uint32_t follows_one = active << 1 & ~starts;
  uint32_t precedes_one = (active & ~starts) >> 1;
  return active & ~(follows_one & precedes_one);
}

WP_LANE_INLINE bool visit_block(wp_batch *batch, const wp_access *access, const wp_block *block,
                                uint64_t warps, const uint32_t *starts, wp_access_kind kind) {
  watch self = begin_watch(batch, access, block,
                           kind == WP_ATOMIC_ACCESS && access->instruction->mode == WP_COMBINE_EXCHANGE);
  const bool goes_by_warp = self.shadow.last && !self.rules.defines && has_one_cell_a_lane(&self);
  const uint64_t regular = goes_by_warp ? regular_warps(&self) : 0;
  bool sound = true;
  while (warps && sound) {
    int warp = wp_take_bit(&warps);
    if (wp_has_bit(regular, warp) && visit_warp(&self, warp, access->lanes->bits[warp], kind)) continue;
    uint32_t bits = ends_of_runs(batch, access->lanes->bits[warp], starts[warp]);
    while (goes_by_warp && !self.is_global && wp_population(bits) >= FEW_LANES) {
      const uint32_t left = visit_scattered(&self, warp, bits, kind);
      if (left == bits) break;
      bits = left;
    }
    for (uint64_t lanes = bits; lanes && sound;) {
      int lane = warp * WP_WARP_LANES + wp_take_bit(&lanes);
      if (self.is_global) wp_hold_page(&self.hold, self.base + self.offsets[lane]);
      sound = visit_lane(&self, lane, kind, false);
    }
  }
  end_watch(&self);
  return sound;
}

bool wp_check_sharing(wp_batch *batch, const wp_access *access) {
  if (!wp_shadow_of(access)) return true;
  const wp_instruction *instruction = access->instruction;
  uint32_t starts[WP_MAX_WARPS];
  batch->launch->memory_loops->find_runs(starts, access->vector->words, 0, 0, access->warps);
  bool sound = true;
  for (uint64_t rest = access->warps; rest && sound;) {
    const wp_block *block = wp_take_block(batch, &rest);
    uint64_t warps = access->warps & block->warps;
    // As with lanes, the first and the last warp stand for all that read one address.
    if (access->is_uniform && !batch->launch->fences)
      warps = wp_bit(wp_lowest_bit(warps)) | wp_bit(63 - __builtin_clzll(warps));
    if (instruction->opcode == WP_OP_ATOMIC) {
      sound = visit_block(batch, access, block, warps, starts, WP_ATOMIC_ACCESS);
    } else if (instruction->mode == WP_LOAD_VOLATILE) {
      sound = visit_block(batch, access, block, warps, starts, WP_VOLATILE_READ);
    } else {
      sound = visit_block(batch, access, block, warps, starts, WP_PLAIN_READ);
    }
  }
  return sound;
}

WP_LANE_INLINE bool store_lane(watch *self, int lane, uint64_t value, bool is_volatile) {
  wp_batch *batch = self->batch;
  char *address = self->base + self->offsets[lane];
  if (self->is_global) wp_hold_page(&self->hold, address);
  const uint64_t stored_bits = UINT64_MAX >> (64 - 8 * self->bytes);
  const bool repeats = wp_get_element(address, (int)self->bytes, 0) == (value & stored_bits);
  // A volatile store after its thread's fence is how a flag is raised.
  if (is_volatile && batch->thread_orders && batch->thread_orders[lane].block_tick) {
    wp_order_at_atomic(batch, lane);
    if (!visit_lane(self, lane, WP_ATOMIC_ACCESS, repeats)) return false;
  } else if (!visit_lane(self, lane, WP_PLAIN_WRITE, repeats)) {
    return false;
  }
  wp_put_element(address, (int)self->bytes, 0, value);
  return true;
}

static bool store_for(wp_batch *batch, const wp_access *access, const wp_block *block, wp_value values) {
  const wp_register_type type = access->instruction->type;
  const bool is_volatile = access->instruction->mode;
  watch self = begin_watch(batch, access, block, true);
  const uint64_t regular = is_volatile ? 0 : regular_warps(&self);
  bool sound = true;
  for (uint64_t warps = access->warps & block->warps; warps && sound;) {
    int warp = wp_take_bit(&warps);
    uint64_t lanes = access->lanes->bits[warp];
    if (wp_has_bit(regular, warp) && visit_warp(&self, warp, (uint32_t)lanes, WP_PLAIN_WRITE)) {
      batch->launch->memory_loops->store(&access->host, wp_source_of(values), access->lanes->bits,
                                         wp_bit(warp));
      continue;
    }
    while (lanes && sound) {
      int lane = warp * WP_WARP_LANES + wp_take_bit(&lanes);
      sound = store_lane(&self, lane, wp_lane_of(values, type, lane), is_volatile);
    }
  }
  end_watch(&self);
  return sound;
}

void wp_store_checked(wp_batch *batch, const wp_access *access, wp_value values) {
  for (uint64_t warps = access->warps; warps;) {
    if (!store_for(batch, access, wp_take_block(batch, &warps), values)) return;
  }
}

void wp_forget_ub_accesses(wp_block *block, int64_t offset, int64_t bytes) {
  const wp_shadow *shadow = &block->ub_shadow;
  if (!shadow->writers) return;
  uint64_t *planes[] = {shadow->writers, shadow->last, shadow->others};
  for (int i = 0; i < WP_COUNT(planes); i++)
    memset(planes[i] + (offset >> shadow->log2_grain), 0,
           (size_t)(bytes >> shadow->log2_grain) * sizeof(uint64_t));
}
