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

// What the lanes of one block share in one access.
typedef struct {
  wp_batch *batch;
  const wp_access *access;
  wp_shadow shadow;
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
  const uint64_t stamp = (first_thread - (uint64_t)wp_first_lane_of(block)) << launch->thread_shift |
                         (uint64_t)block->tick << WP_STAMP_TICK_SHIFT |
                         instruction << WP_STAMP_INSTRUCTION_SHIFT;
  return (watch){batch,
                 access,
                 *wp_shadow_of(access),
                 launch->thread_shift,
                 first_thread,
                 (uint64_t)launch->stripe_lanes,
                 stamp,
                 wp_last_tick(launch),
                 block->barrier_tick,
                 launch->sync_tick};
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
  return self->batch->thread_orders &&
         wp_was_published(self->batch, lane, (earlier >> self->shift) - 1, tick);
}

static bool report(wp_batch *batch, const wp_access *access, int lane, uint64_t other) {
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
  for (int i = 0; i < 2; i++) {
    if (conflict(kind_of(sharers[i]), kind) && !precedes(self, sharers[i], lane, own))
      return report(self->batch, self->access, lane, sharers[i]);
  }
  if (kind == WRITE) return true;
  const uint64_t last = sharers[0];
  sharers[0] = own;
  if (!last || (kind_of(last) == kind && precedes(self, last, lane, own))) return true;
  if (!is_of_block(self, last) || precedes(self, sharers[1], lane, own)) sharers[1] = last;
  return true;
}

// `defines` if the access gives the memory a value without needing one, and `repeats` if that is the one it
// has.
WP_LANE_INLINE bool visit_lane(watch *self, int lane, access_kind kind, bool defines, bool repeats) {
  const wp_access *access = self->access;
  const uint64_t own = stamp_of(self, lane, kind);
  const int64_t offset = access->start + wp_offset_of(access, lane);
  const int64_t last = (offset + access->instruction->bytes - 1) >> self->shadow.log2_grain;
  for (int64_t cell = offset >> self->shadow.log2_grain; cell <= last; cell++) {
    const uint64_t writer = self->shadow.writers[cell];
    if (!writer && !defines && access->buffer->starts_unwritten) {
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

static bool check_loads_of(wp_batch *batch, const wp_access *access, const wp_block *block,
                           const wp_lanes *lanes) {
  watch self = begin_watch(batch, access, block);
  const access_kind kind = access->instruction->mode ? VOLATILE_READ : READ;
  wp_page_hold hold = {0};
  bool sound = true;
  for (wp_lane_walk walk = wp_walk(lanes, access->warps & block->warps); sound && wp_next_lane(&walk);) {
    if (!access->block) wp_hold_page(&hold, wp_address_of(access, walk.lane));
    sound = kind == READ ? visit_lane(&self, walk.lane, READ, false, false)
                         : visit_lane(&self, walk.lane, VOLATILE_READ, false, false);
  }
  wp_end_hold(&hold);
  return sound;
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

bool wp_check_atomic(wp_batch *batch, const wp_access *access, int lane) {
  watch self = begin_watch(batch, access, access->block ? access->block : wp_block_of(batch, lane));
  wp_order_at_atomic(batch, lane);
  bool sound = visit_lane(&self, lane, ATOMIC, access->instruction->mode == WP_COMBINE_EXCHANGE, false);
  if (self.written_cells) end_watch(&self);
  return sound;
}

// Most stores are of a whole warp, to neighbouring cells that nothing has used.
static bool stamp_fresh_warp(watch *self, int warp) {
  const wp_access *access = self->access;
  const int first_lane = warp * WP_WARP_LANES;
  const int log2_cells = __builtin_ctz(access->instruction->bytes) - self->shadow.log2_grain;
  const int64_t offset = access->start + wp_offset_of(access, first_lane);
  if (log2_cells < 0 || offset % access->instruction->bytes) return false;
  const int64_t first = offset >> self->shadow.log2_grain;
  const int64_t cells = WP_WARP_LANES << log2_cells;
  uint64_t *writers = self->shadow.writers + first;
  uint64_t used = 0;
  for (int64_t i = 0; i < cells; i++) used |= writers[i];
  for (int64_t i = 0; self->shadow.sharers && !access->buffer->starts_unwritten && i < cells; i++)
    used |= self->shadow.sharers[2 * (first + i)];
  if (used) return false;
  const uint64_t stamp = stamp_of(self, first_lane, WRITE);
  const uint64_t step = UINT64_C(1) << self->shift;
  for (int64_t i = 0; i < cells; i++) writers[i] = stamp + (uint64_t)(i >> log2_cells) * step;
  self->written_cells += cells;
  return true;
}

static bool store_fresh_warp(watch *self, int warp, wp_value values, wp_page_hold *hold) {
  const wp_access *access = self->access;
  if (access->lanes->bits[warp] != UINT32_MAX || !(access->host.layout->contiguous >> warp & 1) ||
      access->instruction->mode)
    return false;
  const char *first = wp_address_of(access, warp * WP_WARP_LANES);
  if (!access->block) {
    if (wp_page_of(first) != wp_page_of(first + WP_WARP_LANES * access->instruction->bytes - 1)) return false;
    wp_hold_page(hold, first);
  }
  if (!stamp_fresh_warp(self, warp)) return false;
  self->batch->launch->memory_loops->store(&access->host, wp_source_of(values), access->lanes->bits,
                                           UINT64_C(1) << warp);
  return true;
}

static bool store_lane(watch *self, int lane, wp_value values, wp_page_hold *hold) {
  wp_batch *batch = self->batch;
  const wp_instruction *instruction = self->access->instruction;
  const int bytes = instruction->bytes;
  char *address = wp_address_of(self->access, lane);
  const uint64_t value = wp_lane_of(values, instruction->type, lane) & UINT64_MAX >> (64 - 8 * bytes);
  if (!self->access->block) wp_hold_page(hold, address);
  const bool repeats = wp_get_element(address, bytes, 0) == value;
  // A volatile store after its thread's fence is how a flag is raised.
  const bool releases = instruction->mode && batch->thread_orders && batch->thread_orders[lane].block_tick;
  if (releases) wp_order_at_atomic(batch, lane);
  if (!(releases ? visit_lane(self, lane, ATOMIC, true, repeats)
                 : visit_lane(self, lane, WRITE, true, repeats)))
    return false;
  wp_put_element(address, bytes, 0, value);
  return true;
}

void wp_store_checked(wp_batch *batch, const wp_access *access, wp_value values) {
  wp_page_hold hold = {0};
  bool sound = true;
  for (uint64_t rest = access->warps; rest && sound;) {
    const wp_block *block = wp_take_block(batch, &rest);
    watch self = begin_watch(batch, access, block);
    for (uint64_t warps = access->warps & block->warps; warps && sound;) {
      int warp = wp_take_bit(&warps);
      if (store_fresh_warp(&self, warp, values, &hold)) continue;
      for (uint64_t lanes = access->lanes->bits[warp]; lanes && sound;)
        sound = store_lane(&self, warp * WP_WARP_LANES + wp_take_bit(&lanes), values, &hold);
    }
    end_watch(&self);
  }
  wp_end_hold(&hold);
}

void wp_forget_ub_accesses(wp_block *block, int64_t offset, int64_t bytes) {
  const wp_shadow *shadow = &block->ub_shadow;
  const int64_t first = offset >> shadow->log2_grain;
  const size_t cells = (size_t)bytes >> shadow->log2_grain;
  memset(shadow->writers + first, 0, cells * sizeof(uint64_t));
  memset(shadow->sharers + 2 * first, 0, 2 * cells * sizeof(uint64_t));
}
