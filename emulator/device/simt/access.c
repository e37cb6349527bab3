#include "emulator/device/simt/access.h"

#include "emulator/device/simt/checks/checks.h"
#include "emulator/device/simt/counting.h"

enum { REACH = 1 << 30 };  // of the lanes that go together, on either side of the first

// One instruction under way.
typedef struct {
  wp_batch *batch;
  const wp_instruction *instruction;
  wp_access_visitor *visit;
  void *context;
} walker;

static const wp_simt_buffer *buffer_at(const wp_batch *batch, uint64_t pointer, int64_t *offset) {
  const wp_simt_launch *launch = batch->launch;
  const int tensor = (int)(pointer >> WP_TENSOR_SHIFT) - WP_FIRST_TENSOR_PLACE;
  if (tensor >= 0 && tensor < launch->request.tensor_count) {
    *offset = (int64_t)(pointer - wp_simt_tensor_pointer(tensor));
    return &launch->buffers[launch->first_tensor + tensor];
  }
  uint32_t number = (uint32_t)(pointer >> WP_BUFFER_SHIFT);
  *offset = (int64_t)(pointer - wp_pointer_to(number));
  return &launch->buffers[number < (uint32_t)launch->first_tensor ? number : 0];
}

static bool is_per_block(const wp_simt_buffer *buffer) {
  return wp_is_in_ub(buffer) || buffer->residence == WP_IN_SCALAR_STACK;
}

typedef struct {
  int64_t start, bytes;
} extent;

static extent extent_of(const wp_batch *batch, const wp_simt_buffer *buffer, const wp_block *block) {
  if (buffer->residence != WP_IN_ALLOCATED_UB) return (extent){buffer->offset, buffer->bytes};
  int64_t number = buffer - batch->launch->buffers - batch->launch->first_allocation;
  if (number >= block->allocation_count) return (extent){0, 0};
  return (extent){block->allocations[number].offset, block->allocations[number].bytes};
}

static const wp_layout_of_lanes *lay_out(const walker *self, wp_vector *offsets) {
  wp_values *values = &self->batch->values;
  const wp_memory_loops *loops = self->batch->launch->memory_loops;
  wp_layout_of_lanes *layout = &offsets->layout;
  const int bytes = self->instruction->bytes;
  if (offsets->known.layout_bytes != bytes) {
    wp_drop_windows(values, offsets);
    *layout = (wp_layout_of_lanes){bytes, loops->find_contiguous(offsets->words, bytes, offsets->warps)};
    offsets->known.layout_bytes = (uint8_t)bytes;
  }
  uint64_t others = offsets->warps & ~layout->contiguous;
  if (others && !offsets->windows && self->instruction->opcode == WP_OP_LOAD &&
      values->keepsakes < WP_MAX_KEEPSAKES) {
    offsets->windows = wp_new_vector(values, true, 0);
    values->keepsakes++;
    loops->find_windows(layout, offsets->windows->words, offsets->words, others);
  }
  return layout;
}

// Every thread's copy of an array lies in one stretch: element by element if they interleave, else whole.
static void visit_private(const walker *self, wp_access *access) {
  wp_batch *batch = self->batch;
  const wp_simt_buffer *array = access->buffer;
  const uint32_t lanes = (uint32_t)batch->launch->batch_lanes;
  const uint32_t per_byte = array->element_bytes ? lanes : 1;
  const uint32_t per_lane = (uint32_t)(array->element_bytes ? array->element_bytes : array->bytes);
  wp_vector *spread = wp_new_vector(&batch->values, false, access->warps);
  batch->launch->memory_loops->spread(spread->words,
                                      wp_source_of((wp_value){(uint64_t)access->offset, access->vector}),
                                      per_byte, per_lane, access->warps);
  access->host =
      (wp_addresses){batch->private_memory + array->offset * lanes, spread->words, lay_out(self, spread)};
  access->is_uniform = false;
  self->visit(batch, access, self->context);
  wp_release(&batch->values, wp_varying(spread));
}

// For lanes that all have one address.
static const wp_layout_of_lanes scattered[] = {[1] = {1}, [2] = {2}, [4] = {4}, [8] = {8}};

// Blank memory is one cell, which each access finds zero.
static void visit_blank(const walker *self, wp_access *access) {
  wp_batch *batch = self->batch;
  batch->blank_cell = 0;
  access->host =
      (wp_addresses){(char *)&batch->blank_cell, batch->zeros->words, &scattered[self->instruction->bytes]};
  wp_count_access(batch, access);
  access->is_uniform = access->lanes == wp_active(batch);
  if (self->instruction->opcode != WP_OP_STORE) self->visit(batch, access, self->context);
}

// Every lane of the access's warps lies within its buffer.
static void visit_inside(const walker *self, wp_access *access) {
  wp_batch *batch = self->batch;
  if (self->instruction->opcode != WP_OP_LOAD && !wp_check_writable(batch, access)) return;
  if (batch->tally && !wp_check_alignment(batch, access)) return;
  if (access->buffer->residence == WP_IN_PRIVATE) {
    visit_private(self, access);
    return;
  }
  if (access->buffer->is_blank) {
    visit_blank(self, access);
    return;
  }
  char *data = access->block ? access->block->memory + access->start : access->buffer->data;
  // The sum alone may lie far outside the buffer, which C allows of an integer but not of a pointer.
  access->host = (wp_addresses){
      (char *)((uintptr_t)data + (uintptr_t)access->offset),  // NOLINT(performance-no-int-to-ptr)
      access->vector->words,
      access->is_uniform ? &scattered[self->instruction->bytes] : lay_out(self, access->vector)};
  if (batch->tally) wp_count_access(batch, access);
  self->visit(batch, access, self->context);
}

// Short spans need no prefetching, and in long ones the lanes would use little of it.
static void note_stream(wp_batch *batch, const wp_simt_buffer *buffer, int64_t start, int64_t bytes) {
  enum { LEAST_BYTES = 1024, MOST_BYTES_PER_LANE = 64 };
  if (!buffer->data || bytes < LEAST_BYTES || bytes > batch->launch->batch_lanes * MOST_BYTES_PER_LANE)
    return;
  wp_stream_note(&batch->streams, (int)(buffer - batch->launch->buffers), buffer->data, buffer->bytes, start,
                 bytes);
}

// The usual case: one test of their span shows that all lanes, active or not, lie within one buffer.
static bool visit_together(const walker *self, wp_value pointers) {
  wp_batch *batch = self->batch;
  const wp_lanes *active = wp_active(batch);
  if (wp_is_wide(pointers) || (pointers.vector && (active->warps & ~pointers.vector->warps))) return false;
  wp_word_span span = wp_span_of(&batch->values, pointers.vector);
  int64_t least = 0;
  const wp_simt_buffer *buffer = buffer_at(batch, pointers.scalar + (uint64_t)span.low, &least);
  const int64_t end = least + wp_width_of(span) + self->instruction->bytes;
  if (least < 0 || wp_width_of(span) > INT32_MAX) return false;
  wp_access access = {self->instruction,
                      buffer,
                      .lanes = active,
                      .warps = active->warps,
                      .is_uniform = !pointers.vector,
                      .offset = least - span.low,
                      .vector = pointers.vector ? pointers.vector : batch->zeros};
  if (!is_per_block(buffer)) {
    if (end > buffer->bytes) return false;
    note_stream(batch, buffer, least, end - least);
    visit_inside(self, &access);
    return true;
  }
  for (uint64_t warps = active->warps; warps;) {
    if (end > extent_of(batch, buffer, wp_take_block(batch, &warps)).bytes) return false;
  }
  for (uint64_t warps = active->warps; warps && batch->state != WP_BATCH_FAULTED;) {
    access.block = wp_take_block(batch, &warps);
    access.start = extent_of(batch, buffer, access.block).start;
    access.warps = active->warps & access.block->warps;
    visit_inside(self, &access);
  }
  return true;
}

static void recount_warps(wp_lanes *lanes) {
  for (uint64_t warps = lanes->warps; warps;) {
    int warp = wp_take_bit(&warps);
    if (!lanes->bits[warp]) lanes->warps &= ~wp_bit(warp);
  }
}

// Visits the first lane that is left, with those that lie near it in its buffer, and takes them out of
// `left`.
static void visit_first(const walker *self, wp_value wide_pointers, wp_lanes *left) {
  wp_batch *batch = self->batch;
  const int lane = wp_first_lane(left);
  const uint64_t pointer = wp_lane_of(wide_pointers, WP_TYPE_LONG, lane);
  wp_lanes near = *left;
  wp_access access = {self->instruction, .lanes = &near};
  access.buffer = buffer_at(batch, pointer, &access.offset);
  access.block = is_per_block(access.buffer) ? wp_block_of(batch, lane) : NULL;
  extent place = extent_of(batch, access.buffer, wp_block_of(batch, lane));
  int64_t room = place.bytes - self->instruction->bytes - access.offset;
  if (access.offset < 0 || room < 0) {
    wp_fault_bounds(batch, self->instruction, lane, access.buffer, access.offset, place.bytes);
    return;
  }
  if (access.block) near.warps &= access.block->warps;
  access.start = place.start;
  access.vector = wp_new_vector(&batch->values, false, near.warps);
  batch->launch->memory_loops->confine(
      access.vector->words, near.bits, wp_source_of(wide_pointers), pointer,
      (wp_word_span){(int32_t)-wp_min(access.offset, REACH), (int32_t)wp_min(room, REACH - 1)}, near.warps);
  recount_warps(&near);
  access.warps = near.warps;
  visit_inside(self, &access);
  wp_release(&batch->values, wp_varying(access.vector));
  for (uint64_t warps = near.warps; warps;) {
    int warp = wp_take_bit(&warps);
    left->bits[warp] &= ~near.bits[warp];
  }
  recount_warps(left);
}

// Often it is only inactive lanes that point outside, as under `if (i > 0) x[i - 1]`.
static bool visit_active_together(const walker *self, wp_value pointers) {
  wp_values *values = &self->batch->values;
  const wp_lanes *active = wp_active(self->batch);
  if (!pointers.vector || pointers.vector->is_wide) return false;
  wp_value first = wp_uniform((uint32_t)pointers.vector->words[wp_first_lane(active)]);
  wp_value tidied =
      wp_choose(values, WP_TYPE_WORD, active->bits, wp_varying(pointers.vector), first, active->warps);
  bool visited = visit_together(self, (wp_value){pointers.scalar, tidied.vector});
  wp_release(values, tidied);
  return visited;
}

// In a blank tensor it only matters which lanes share a sector, and where that lies in the cache. So lanes
// that are far apart can go together, with their offsets taken modulo an odd number of caches.
static bool visit_folded(const walker *self, wp_value pointers) {
  enum { PERIOD = 8191 * WP_CACHE_LINES * WP_SECTOR_BYTES };
  wp_batch *batch = self->batch;
  const wp_lanes *active = wp_active(batch);
  int64_t offset = 0;
  const wp_simt_buffer *buffer =
      buffer_at(batch, wp_lane_of(pointers, WP_TYPE_LONG, wp_first_lane(active)), &offset);
  if (!buffer->is_blank || (self->instruction->opcode != WP_OP_LOAD && !buffer->is_writable)) return false;
  const uint64_t start =
      wp_simt_tensor_pointer((int)(buffer - batch->launch->buffers) - batch->launch->first_tensor);
  wp_access access = {self->instruction, buffer, .lanes = active, .warps = active->warps,
                      .vector = wp_new_vector(&batch->values, false, active->warps)};
  bool is_inside = true;
  for (wp_lane_walk walk = wp_walk(active, active->warps); wp_next_lane(&walk);) {
    offset = (int64_t)(wp_lane_of(pointers, WP_TYPE_LONG, walk.lane) - start);
    is_inside &= offset >= 0 && offset <= buffer->bytes - self->instruction->bytes &&
                 !(offset & (self->instruction->alignment - 1));
    access.vector->words[walk.lane] = (int32_t)((uint64_t)offset % PERIOD);
  }
  if (is_inside) visit_blank(self, &access);
  wp_release(&batch->values, wp_varying(access.vector));
  return is_inside;
}

static void visit_apart(const walker *self, wp_value pointers) {
  wp_batch *batch = self->batch;
  wp_lanes left = *wp_active(batch);
  pointers = wp_as_wide(&batch->values, pointers, left.warps);
  while (left.warps && batch->state != WP_BATCH_FAULTED) visit_first(self, pointers, &left);
  wp_release(&batch->values, pointers);
}

bool wp_visit_accesses(wp_batch *batch, const wp_instruction *instruction, wp_access_visitor *visit,
                       void *context) {
  const walker self = {batch, instruction, visit, context};
  wp_value pointers = wp_operand_of(batch, instruction, 0);
  if (!visit_together(&self, pointers) && !visit_active_together(&self, pointers) &&
      !visit_folded(&self, pointers))
    visit_apart(&self, pointers);
  return batch->state != WP_BATCH_FAULTED;
}
