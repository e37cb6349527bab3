// Function calls, and the instructions on registers that are too long to be inline.
#include <string.h>

#include "emulator/device/vector/instructions.h"

static int64_t reads_of(const wp_monitor *monitor) {
  return monitor->counted.of[WP_VECTOR_LOADS] + monitor->counted.of[WP_VECTOR_GATHERS];
}

void wp_vfunction(wp_core *core, const char *name) {
  wp_monitor *monitor = core->monitor;
  if (!monitor) return;
  monitor->operation = name;
  monitor->function = (wp_function_state){monitor->weight, reads_of(monitor), .reads_at_divide = -1};
  wp_count(monitor, WP_VECTOR_FUNCTIONS, 1);
}

// An integer divide is a long chain. In a loop the next turn overlaps it, but a function waits once for those
// that come before its first read, and once for those of its last turn. Two with no read between them make a
// longer chain than a turn can hide.
static void count_integer_divide(wp_monitor *monitor) {
  wp_function_state *function = &monitor->function;
  bool *has_divided =
      reads_of(monitor) > function->first_reads ? &function->divided_late : &function->divided_early;
  wp_count(monitor, WP_INTEGER_DIVIDES, 1);
  if (!*has_divided) monitor->counted.of[WP_DIVIDE_WAITS] += function->weight;
  *has_divided = true;
  if (reads_of(monitor) == function->reads_at_divide) wp_count(monitor, WP_CHAINED_DIVIDES, 1);
  function->reads_at_divide = reads_of(monitor);
}

void wp_vbroadcast(wp_vmask mask, wp_vreg *result, const wp_vreg *values) {
  int64_t bits = 0;
  memcpy(&bits, values, mask.bytes);
  wp_vfill(mask, result, bits);
}

void wp_vdivide(wp_vmask mask, wp_vreg *result, const wp_vreg *a, const wp_vreg *b) {
  // The chip corrects a float quotient to the nearest, and divides complex numbers by Smith's method.
  static const int further_instructions[WP_DTYPE_COUNT] = {
      [WP_FLOAT32] = 39, [WP_COMPLEX32] = 12, [WP_COMPLEX64] = 12};
  wp_vcount(mask, WP_VECTOR_DIVIDES, 1);
  if (mask.core->monitor && !wp_dtypes[mask.type].float_bytes) count_integer_divide(mask.core->monitor);
  wp_vcount(mask, WP_VECTOR_ARITHMETIC, further_instructions[mask.type]);
  mask.core->loops->binary[WP_V_DIVIDE][mask.type](result, a, b);
}

// Of an odd number of lanes the middle one is in both halves, which does a minimum or a maximum no harm.
void wp_vreduce(wp_vmask mask, wp_voperation operation, wp_vreg *result, const wp_vreg *values) {
  const wp_vector_loops *loops = mask.core->loops;
  wp_vreg folded[2];  // the second is only there to be loaded past the first
  wp_vreg upper;
  wp_vcount(mask, WP_VECTOR_REDUCTIONS, 1);
  loops->load(folded, values->bytes);
  for (int left = mask.count; left > 1; left -= left / 2) {
    loops->load(&upper, (const char *)folded + left / 2 * mask.bytes);
    loops->binary[operation][mask.type](folded, folded, &upper);
  }
  loops->load(result, folded->bytes);
}
