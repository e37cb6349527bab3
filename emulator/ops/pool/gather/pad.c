#include "emulator/ops/pool/gather/scan.h"
#include "emulator/ops/pool/sequences.h"

static void copy_row(wp_core *core, const wp_tile_scan *scan, const wp_ub_buffer *loaded, int64_t from,
                     int64_t to, int64_t count) {
  const int64_t lanes = wp_vlanes(scan->types.values);
  for (wp_turns part = wp_alike(core, wp_ceil_div(count, lanes)); wp_next(&part);) {
    const int64_t done = part.turn * lanes;
    const wp_vmask mask = wp_vmask_of(core, scan->types.values, count - done);
    wp_vreg values;
    wp_vload(mask, &values, loaded, from + done);
    wp_vstore_unaligned(mask, scan->box, to + done, &values, done + lanes >= count);
  }
}

void wp_pad_box(wp_core *core, const wp_tile_scan *scan, const wp_dma *load) {
  const wp_tile *tile = &scan->tile;
  const wp_vmask all = wp_vmask_of(core, scan->types.values, WP_REGISTER_BYTES);
  const int64_t box_values = tile->extent[0] * tile->pitch[0];
  wp_vreg lowest;
  wp_vfunction(core, "pad_box");
  wp_vfill(all, &lowest, wp_lowest_bits(scan->types.values));
  wp_fill_run(all, scan->box, (wp_range){0, box_values}, &lowest);
  const int64_t shift = wp_max(-tile->corner[WP_D], 0) * tile->pitch[1] +
                        wp_max(-tile->corner[WP_H], 0) * tile->pitch[2] + wp_max(-tile->corner[WP_W], 0);
  for (wp_turns plane = wp_alike(core, load->loops[2].count); wp_next(&plane);) {
    for (wp_turns slice = wp_alike(core, load->loops[1].count); wp_next(&slice);) {
      for (wp_turns row = wp_alike(core, load->loops[0].count); wp_next(&row);) {
        int64_t at = plane.turn * tile->pitch[0] + slice.turn * tile->pitch[1] + row.turn * tile->pitch[2];
        copy_row(core, scan, &load->buffer, at, at + shift, load->row_bytes / all.bytes);
      }
    }
  }
}
