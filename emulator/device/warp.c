#include "emulator/device/warp.h"

// Returns the bytes of the sectors.
static int64_t count_access(wp_tracer *tracer, int64_t offset, int64_t bytes) {
  wp_sector_count sectors = {0};
  wp_touch_sectors(&sectors, offset, bytes);
  wp_count(tracer, WP_WARP_ACCESSES, 1);
  wp_count(tracer, WP_WARP_SECTORS, sectors.count);
  return sectors.count * WP_SECTOR_BYTES;
}

bool wp_trace_warp_read(wp_tracer *tracer, int slot, int64_t offset, int64_t bytes) {
  wp_rows row = wp_one_row(offset, bytes);

  wp_count(tracer, WP_GM_READ_BYTES, bytes);
  wp_count(tracer, WP_L2_READ_BYTES, count_access(tracer, offset, bytes));
  return wp_trace_global_read(tracer, slot, &row);
}

bool wp_trace_warp_write(wp_tracer *tracer, int slot, int64_t offset, int64_t bytes) {
  wp_rows row = wp_one_row(offset, bytes);
  wp_count(tracer, WP_GM_WRITE_BYTES, bytes);
  wp_count(tracer, WP_L2_WRITE_BYTES, count_access(tracer, offset, bytes));
  return wp_trace_global_write(tracer, slot, &row);
}

// The register file is divided for a bound on the threads, which is a power of two from 256 on.
int64_t wp_spilled_registers(const wp_chip *chip, int64_t threads, int64_t needed) {
  int64_t bound = 256;
  while (bound < threads) bound *= 2;
  return wp_max(needed - chip->simt_registers / bound, 0);
}
