// race: two threads' accesses to one byte, one of them a write, that are not both atomic and that nothing
// orders.
//
// Each cell of writable memory keeps the stamp of its last writer, and of two of the reads and atomics since:
// the latest, and one that is not ordered with it, from another block if there is any. An access that comes
// after both comes after them all.
#include "emulator/device/simt/checks/checks.h"
#include "emulator/device/simt/elements.h"
#include "emulator/device/simt/page_lock.h"

typedef enum { READ, VOLATILE_READ, ATOMIC, WRITE } access_kind;

static access_kind kind_of(uint64_t stamp) { return (access_kind)(stamp & WRITE); }

static bool conflict(access_kind a, access_kind b) {
  return a == WRITE || b == WRITE || (a == READ && b == ATOMIC) || (a == ATOMIC && b == READ);
}

// What the lanes of one block share in one access. It is all copied here, where the compiler can see that no
// store changes it.
typedef struct {
  wp_batch *batch;
  const wp_access *access;
  wp_shadow shadow;
  const int32_t *offsets;
  int64_t offset, bytes;
  char *base;
  bool is_global, starts_unwritten, has_fences;
  int shift;
  uint64_t first_thread, threads;  // the block's, as stamps count them
  uint64_t lane_0_stamp;           // without its kind
  uint32_t last_tick, barrier_tick, sync_tick;
  int64_t written_cells;
} watch;

WP_LANE_INLINE watch begin_watch(wp_batch *batch, const wp_access *access, const wp_block *block) {
  const wp_simt_launch *launch = batch->launch;
  const uint64_t first_thread = (uint64_t)block->number * (uint64_t)launch->stripe_lanes + 1;
  const uint64_t instruction = (uint64_t)(access->instruction - wp_code_of(batch)->instructions);
  return (watch){.batch = batch,
                 .access = access,
                 .shadow = *wp_shadow_of(access),
                 .offsets = access->vector->words,
                 .offset = access->start + access->offset,
                 .bytes = access->instruction->bytes,
                 .base = access->host.base,
                 .is_global = !access->block,
                 .starts_unwritten = access->buffer->starts_unwritten,
                 .has_fences = launch->fences,
                 .shift = launch->thread_shift,
                 .first_thread = first_thread,
                 .threads = (uint64_t)launch->stripe_lanes,
                 .lane_0_stamp = (first_thread - (uint64_t)wp_first_lane_of(block)) << launch->thread_shift |
                                 (uint64_t)block->tick << WP_STAMP_TICK_SHIFT |
                                 instruction << WP_STAMP_INSTRUCTION_SHIFT,
                 .last_tick = wp_last_tick(launch),
                 .barrier_tick = block->barrier_tick,
                 .sync_tick = launch->sync_tick};
}

WP_LANE_INLINE void end_watch(const watch *self) {
  self->batch->tally->written_cells[self->access->buffer - self->batch->launch->buffers] +=
      self->written_cells;
}

WP_LANE_INLINE uint64_t stamp_of(const watch *self, int lane, access_kind kind) {
  return self->lane_0_stamp + ((uint64_t)lane << self->shift) + kind;
}

WP_LANE_INLINE bool is_of_block(const watch *self, uint64_t stamp) {
  return (stamp >> self->shift) - self->first_thread < self->threads;
}

// Whether the access with stamp `earlier`, if there is one, comes before the lane's.
WP_LANE_INLINE bool precedes(const watch *self, uint64_t earlier, int lane, uint64_t own) {
  if (!earlier || (earlier ^ own) >> self->shift == 0) return true;
  uint32_t tick = (uint32_t)(earlier >> WP_STAMP_TICK_SHIFT) & self->last_tick;
  if (tick < (is_of_block(self, earlier) ? self->barrier_tick : self->sync_tick)) return true;
  return self->has_fences && wp_was_published(self->batch, lane, (earlier >> self->shift) - 1, tick);
}

__attribute__((cold)) static bool report(wp_batch *batch, const wp_access *access, int lane, uint64_t other) {
  static const char *const deeds[] = {"read", "read", "atomically updated", "wrote"};
  const wp_simt_launch *launch = batch->launch;
  const wp_bytecode *code = wp_code_of(batch);
  const wp_source_line *line =
      &code->lines[code->instructions[(uint16_t)(other >> WP_STAMP_INSTRUCTION_SHIFT)].line];
  const char *file = wp_bytecode_text(code, line->file);
  const int64_t number = (int64_t)(other >> launch->thread_shift) - 1;
  const int64_t block = number / launch->stripe_lanes;
  const int64_t thread = number % launch->stripe_lanes;
  wp_fault_access(batch, access->instruction, lane, "race", access->buffer, wp_offset_of(access, lane),
                  ", which block %ld, thread %ld %s at %s:%u, and %s", block, thread, deeds[kind_of(other)],
                  wp_short_path(file), line->line,
                  block == wp_block_of(batch, lane)->number ? "no barrier lies between them"
                                                            : "nothing orders the two blocks");
  wp_error_add_text(&batch->fault, "other_file", file);
  wp_error_add_number(&batch->fault, "other_line", line->line);
  wp_error_add_number(&batch->fault, "other_block", block);
  wp_error_add_number(&batch->fault, "other_thread", thread);
  return false;
}

WP_LANE_INLINE bool share_cell(const watch *self, uint64_t *sharers, int lane, uint64_t own,
                               access_kind kind) {
  const uint64_t last = sharers[0];
  if (!last) {
    if (kind != WRITE) sharers[0] = own;
    return true;
  }
  const uint64_t other = sharers[1];
  if (conflict(kind_of(last), kind) && !precedes(self, last, lane, own))
    return report(self->batch, self->access, lane, last);
  if (conflict(kind_of(other), kind) && !precedes(self, other, lane, own))
    return report(self->batch, self->access, lane, other);
  if (kind == WRITE) return true;
  sharers[0] = own;
  if (is_of_block(self, last) && !precedes(self, other, lane, own)) return true;
  if (kind_of(last) != kind || !precedes(self, last, lane, own)) sharers[1] = last;
  return true;
}

// `defines` if the access gives the memory a value without needing one, and `repeats` if that is the one it
// has.
WP_LANE_INLINE bool visit_lane(watch *self, int lane, access_kind kind, bool defines, bool repeats) {
  const wp_access *access = self->access;
  const uint64_t own = stamp_of(self, lane, kind);
  const int64_t offset = self->offset + self->offsets[lane];
  const int64_t last = (offset + self->bytes - 1) >> self->shadow.log2_grain;
  for (int64_t cell = offset >> self->shadow.log2_grain; cell <= last; cell++) {
    const uint64_t writer = self->shadow.writers[cell];
    if (!writer && !defines && self->starts_unwritten) {
      wp_fault_uninitialized(self->batch, access, lane);
      return false;
    }
    if (conflict(kind_of(writer), kind) && !repeats && !precedes(self, writer, lane, own))
      return report(self->batch, access, lane, writer);
    if (self->shadow.sharers && !share_cell(self, self->shadow.sharers + 2 * cell, lane, own, kind))
      return false;
    self->written_cells += defines && !writer;
    if (defines && (kind == WRITE || !writer)) self->shadow.writers[cell] = own;
  }
  return true;
}

// Where all lanes read one address, the first and the last stand for them all, unless fences tell them apart.
static wp_lanes outermost(const wp_lanes *lanes, uint64_t warps) {
  const int first = wp_lowest_bit(warps);
  const int last = 63 - __builtin_clzll(warps);
  wp_lanes ends = {.warps = UINT64_C(1) << first | UINT64_C(1) << last};
  ends.bits[first] = lanes->bits[first] & -lanes->bits[first];
  ends.bits[last] |= 1U << (31 - __builtin_clz(lanes->bits[last]));
  return ends;
}

WP_LANE_INLINE bool visit_lanes(wp_batch *batch, const wp_access *access, const wp_block *block,
                                const wp_lanes *lanes, access_kind kind, bool defines) {
  watch self = begin_watch(batch, access, block);
  wp_page_hold hold = {0};
  bool sound = true;
  for (wp_lane_walk walk = wp_walk(lanes, access->warps & block->warps); sound && wp_next_lane(&walk);) {
    if (self.is_global) wp_hold_page(&hold, self.base + self.offsets[walk.lane]);
    sound = visit_lane(&self, walk.lane, kind, defines, false);
  }
  wp_end_hold(&hold);
  end_watch(&self);
  return sound;
}

static bool check_loads_of(wp_batch *batch, const wp_access *access, const wp_block *block,
                           const wp_lanes *lanes) {
  if (access->instruction->mode) return visit_lanes(batch, access, block, lanes, VOLATILE_READ, false);
  return visit_lanes(batch, access, block, lanes, READ, false);
}

bool wp_check_load(wp_batch *batch, const wp_access *access) {
  bool sound = true;
  for (uint64_t warps = wp_shadow_of(access) ? access->warps : 0; warps && sound;) {
    const wp_block *block = wp_take_block(batch, &warps);
    if (access->is_uniform && !batch->thread_orders) {
      wp_lanes ends = outermost(access->lanes, access->warps & block->warps);
      sound = check_loads_of(batch, access, block, &ends);
    } else {
      sound = check_loads_of(batch, access, block, access->lanes);
    }
  }
  return sound;
}

bool wp_check_atomic(wp_batch *batch, const wp_access *access) {
  const bool exchanges = access->instruction->mode == WP_COMBINE_EXCHANGE;
  bool sound = true;
  for (uint64_t warps = wp_shadow_of(access) ? access->warps : 0; warps && sound;)
    sound = visit_lanes(batch, access, wp_take_block(batch, &warps), access->lanes, ATOMIC, exchanges);
  return sound;
}

// Most stores are of a whole warp, to neighbouring cells that nothing has used.
WP_LANE_INLINE bool store_fresh_warp(watch *self, int warp, wp_source values, wp_page_hold *hold) {
  const wp_access *access = self->access;
  const wp_memory_loops *loops = self->batch->launch->memory_loops;
  const int lane = warp * WP_WARP_LANES;
  const int log2_cells = __builtin_ctzll((uint64_t)self->bytes) - self->shadow.log2_grain;
  const int64_t offset = self->offset + self->offsets[lane];
  const int64_t cell = offset >> self->shadow.log2_grain;
  const char *first = self->base + self->offsets[lane];
  if (log2_cells < 0 || offset & (self->bytes - 1)) return false;
  if (self->is_global && wp_page_of(first) != wp_page_of(first + WP_WARP_LANES * self->bytes - 1))
    return false;
  if (self->is_global) wp_hold_page(hold, first);
  // Memory that starts unwritten has no readers before its first writer.
  const uint64_t *sharers =
      self->shadow.sharers && !self->starts_unwritten ? self->shadow.sharers + 2 * cell : NULL;
  if (!loops->stamp_unused(self->shadow.writers + cell, sharers, log2_cells, stamp_of(self, lane, WRITE),
                           UINT64_C(1) << self->shift))
    return false;
  self->written_cells += WP_WARP_LANES << log2_cells;
  loops->store(&access->host, values, access->lanes->bits, UINT64_C(1) << warp);
  return true;
}

WP_LANE_INLINE bool store_lane(watch *self, int lane, uint64_t value, bool is_volatile, wp_page_hold *hold) {
  wp_batch *batch = self->batch;
  char *address = self->base + self->offsets[lane];
  if (self->is_global) wp_hold_page(hold, address);
  const bool repeats = (wp_get_element(address, (int)self->bytes, 0) ^ value) << (64 - 8 * self->bytes) == 0;
  // A volatile store after its thread's fence is how a flag is raised.
  if (is_volatile && self->has_fences && batch->thread_orders[lane].block_tick) {
    wp_order_at_atomic(batch, lane);
    if (!visit_lane(self, lane, ATOMIC, true, repeats)) return false;
  } else if (!visit_lane(self, lane, WRITE, true, repeats)) {
    return false;
  }
  wp_put_element(address, (int)self->bytes, 0, value);
  return true;
}

static bool store_for(wp_batch *batch, const wp_access *access, const wp_block *block, wp_value values) {
  const wp_register_type type = access->instruction->type;
  const bool is_volatile = access->instruction->mode;
  const uint64_t contiguous = is_volatile ? 0 : access->host.layout->contiguous;
  watch self = begin_watch(batch, access, block);
  wp_page_hold hold = {0};
  bool sound = true;
  for (uint64_t warps = access->warps & block->warps; warps && sound;) {
    int warp = wp_take_bit(&warps);
    uint64_t lanes = access->lanes->bits[warp];
    if (lanes == UINT32_MAX && contiguous >> warp & 1 &&
        store_fresh_warp(&self, warp, wp_source_of(values), &hold))
      continue;
    while (lanes && sound) {
      int lane = warp * WP_WARP_LANES + wp_take_bit(&lanes);
      sound = store_lane(&self, lane, wp_lane_of(values, type, lane), is_volatile, &hold);
    }
  }
  wp_end_hold(&hold);
  end_watch(&self);
  return sound;
}

void wp_store_checked(wp_batch *batch, const wp_access *access, wp_value values) {
  for (uint64_t warps = access->warps;
       warps && store_for(batch, access, wp_take_block(batch, &warps), values);)
    continue;
}

void wp_forget_ub_accesses(wp_block *block, int64_t offset, int64_t bytes) {
  const wp_shadow *shadow = &block->ub_shadow;
  const int64_t first = offset >> shadow->log2_grain;
  const size_t cells = (size_t)bytes >> shadow->log2_grain;
  memset(shadow->writers + first, 0, cells * sizeof(uint64_t));
  memset(shadow->sharers + 2 * first, 0, 2 * cells * sizeof(uint64_t));
}
