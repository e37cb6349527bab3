#include "emulator/device/dma.h"

#include <string.h>

#include "emulator/device/checks/checks.h"

enum { DMA_EFFORT = 60 };

// One side of a transfer. No stride is negative.
typedef struct {
  int64_t offset, bytes;
  int64_t count[WP_DMA_LOOPS], stride[WP_DMA_LOOPS];
} rows;

typedef enum { IN_GLOBAL_MEMORY, IN_UB } side;

// Rows that lie end to end become one.
static rows rows_of(const wp_dma *dma, side where) {
  rows self = {where == IN_UB ? dma->ub_offset : dma->global_offset, dma->row_bytes};
  bool is_packed = true;
  for (int i = 0; i < WP_DMA_LOOPS; i++) {
    const wp_dma_loop *loop = &dma->loops[i];
    self.stride[i] = where == IN_UB ? loop->ub_stride : loop->global_stride;
    is_packed = is_packed && (loop->count == 1 || self.stride[i] == self.bytes);
    self.count[i] = is_packed ? 1 : loop->count;
    if (is_packed) self.bytes = wp_mul_sat(self.bytes, loop->count);
  }
  return self;
}

static int64_t end_of(const rows *self) {
  int64_t end = wp_add_sat(self->offset, self->bytes);
  for (int i = 0; i < WP_DMA_LOOPS; i++)
    end = wp_add_sat(end, wp_mul_sat(self->count[i] - 1, self->stride[i]));
  return end;
}

// Walks the rows' offsets in order, for `do ... while (next_row(...))`.
typedef struct {
  int64_t offset;
  int64_t at[WP_DMA_LOOPS];
} cursor;

static bool next_row(const rows *self, cursor *row) {
  for (int i = 0; i < WP_DMA_LOOPS; i++) {
    if (++row->at[i] < self->count[i]) {
      row->offset += self->stride[i];
      return true;
    }
    row->offset -= (self->count[i] - 1) * self->stride[i];
    row->at[i] = 0;
  }
  return false;
}

static int64_t row_count(const wp_dma *dma) {
  return wp_mul_sat(wp_mul_sat(dma->loops[0].count, dma->loops[1].count), dma->loops[2].count);
}

// What a transfer does to the UB, given what it does to global memory.
static wp_direction in_ub(wp_direction direction) { return direction == WP_READS ? WP_WRITES : WP_READS; }

static bool check_contents(wp_monitor *monitor, const wp_dma *dma, wp_direction direction, const rows *ub,
                           const rows *global) {
  cursor row = {ub->offset};
  do {
    if (!wp_check_ub_contents(monitor, in_ub(direction), &dma->buffer, row.offset, ub->bytes)) return false;
  } while (next_row(ub, &row));
  if (direction == WP_READS) return true;
  row = (cursor){global->offset};
  do {
    if (!wp_check_first_write(monitor, dma->slot, row.offset, global->bytes)) return false;
  } while (next_row(global, &row));
  return true;
}

static void count_transfer(wp_monitor *monitor, const wp_dma *dma, wp_direction direction) {
  const bool loads = direction == WP_READS;
  wp_count(monitor, loads ? WP_DMA_LOADS : WP_DMA_STORES, 1);
  wp_count(monitor, loads ? WP_DMA_LOAD_ROWS : WP_DMA_STORE_ROWS, row_count(dma));
  wp_count(monitor, loads ? WP_GM_READ_BYTES : WP_GM_WRITE_BYTES, row_count(dma) * dma->row_bytes);
  wp_count(monitor, loads ? WP_L2_READ_BYTES : WP_L2_WRITE_BYTES, row_count(dma) * dma->row_bytes);
}

// Checks and counts a transfer that reads or writes global memory, and returns whether it has data to move.
static bool begin(wp_core *core, const wp_dma *dma, wp_direction direction, const rows *ub,
                  const rows *global) {
  wp_monitor *monitor = core->monitor;
  const bool is_empty = dma->row_bytes == 0 || row_count(dma) == 0;
  if (!monitor) return !is_empty;
  monitor->operation = direction == WP_READS ? "dma_load" : "dma_store";
  monitor->effort += DMA_EFFORT;
  if (wp_monitor_faulted(monitor) || !wp_check_dma(monitor, dma) || is_empty ||
      !wp_check_global_bounds(monitor, direction, dma->slot, global->offset, end_of(global)) ||
      !wp_check_ub_bounds(monitor, in_ub(direction), &dma->buffer, ub->offset, end_of(ub))) {
    return false;
  }
  count_transfer(monitor, dma, direction);
  return monitor->has_data && check_contents(monitor, dma, direction, ub, global);
}

// The longer rows of one side are whole numbers of the other's.
static void copy_rows(char *to, const rows *target, const char *from, const rows *source) {
  const int64_t bytes = wp_min(target->bytes, source->bytes);
  cursor written = {target->offset};
  cursor read = {source->offset};
  for (int64_t in_target = 0, in_source = 0;;) {
    memcpy(to + written.offset + in_target, from + read.offset + in_source, (size_t)bytes);
    in_target = in_target + bytes < target->bytes ? in_target + bytes : 0;
    in_source = in_source + bytes < source->bytes ? in_source + bytes : 0;
    if (in_source == 0) next_row(source, &read);
    if (in_target == 0 && !next_row(target, &written)) return;
  }
}

void wp_dma_load(wp_core *core, const wp_dma *dma) {
  const rows ub = rows_of(dma, IN_UB);
  const rows global = rows_of(dma, IN_GLOBAL_MEMORY);
  if (begin(core, dma, WP_READS, &ub, &global))
    copy_rows(core->ub + dma->buffer.offset, &ub, core->global[dma->slot].data, &global);
}

void wp_dma_load_filled(wp_core *core, const wp_dma *dma, uint32_t filler) {
  rows ub = rows_of(dma, IN_UB);
  const rows global = rows_of(dma, IN_GLOBAL_MEMORY);
  rows filled = ub;
  filled.bytes = wp_round_down(wp_add_sat(ub.bytes, dma->left_padding + WP_BLOCK_BYTES - 1), WP_BLOCK_BYTES);
  ub.offset += dma->left_padding;
  if (!begin(core, dma, WP_READS, &filled, &global)) return;
  char *buffer = core->ub + dma->buffer.offset;
  cursor row = {filled.offset};
  do {
    for (int64_t at = 0; at < WP_BLOCK_BYTES; at += sizeof filler) {
      memcpy(buffer + row.offset + at, &filler, sizeof filler);
      memcpy(buffer + row.offset + filled.bytes - WP_BLOCK_BYTES + at, &filler, sizeof filler);
    }
  } while (next_row(&filled, &row));
  copy_rows(buffer, &ub, core->global[dma->slot].data, &global);
}

void wp_dma_store(wp_core *core, const wp_dma *dma) {
  const rows ub = rows_of(dma, IN_UB);
  const rows global = rows_of(dma, IN_GLOBAL_MEMORY);
  if (begin(core, dma, WP_WRITES, &ub, &global))
    copy_rows(core->global[dma->slot].data, &global, core->ub + dma->buffer.offset, &ub);
}

// Returns whether there is data to move.
static bool begin_nddma(wp_monitor *monitor, const wp_nddma *load) {
  const int64_t bytes = load->element_bytes;
  int64_t elements = 1;
  int64_t distinct = 1;
  int64_t last = load->global_at;
  for (int axis = 0; axis < load->axis_count; axis++) {
    elements *= load->axes[axis].count;
    if (load->axes[axis].stride) distinct *= load->axes[axis].count;
    last += (load->axes[axis].count - 1) * load->axes[axis].stride;
  }
  monitor->operation = "nddma_load";
  monitor->effort += DMA_EFFORT;
  wp_count(monitor, WP_DMA_LOADS, 1);
  wp_count(monitor, WP_DMA_LOAD_ROWS, elements / load->axes[load->axis_count - 1].count);
  wp_count(monitor, WP_GM_READ_BYTES, distinct * bytes);
  wp_count(monitor, WP_L2_READ_BYTES, distinct * bytes);
  return wp_check_global_bounds(monitor, WP_READS, load->slot, load->global_at * bytes, (last + 1) * bytes) &&
         wp_check_ub_access(monitor, WP_WRITES, &load->buffer, load->ub_at * bytes, elements * bytes) &&
         monitor->has_data;
}

// Writes the axes from `axis` inward, and returns how many bytes they take.
static int64_t expand(const wp_nddma *load, int axis, char *to, const char *from) {
  const int64_t count = load->axes[axis].count;
  const int64_t stride = load->axes[axis].stride * load->element_bytes;
  const int64_t distinct = stride ? count : 1;
  int64_t done = 0;
  if (axis == load->axis_count - 1) {
    done = distinct * load->element_bytes;
    memcpy(to, from, (size_t)done);
  } else {
    for (int64_t i = 0; i < distinct; i++) done += expand(load, axis + 1, to + done, from + i * stride);
  }
  const int64_t bytes = done / distinct * count;
  for (; done < bytes; done *= 2) memcpy(to + done, to, (size_t)wp_min(done, bytes - done));
  return bytes;
}

void wp_nddma_load(wp_core *core, const wp_nddma *load) {
  if (core->monitor && !begin_nddma(core->monitor, load)) return;
  expand(load, 0, core->ub + load->buffer.offset + load->ub_at * load->element_bytes,
         core->global[load->slot].data + load->global_at * load->element_bytes);
}
