// The instructions on registers that are too long to be inline.
#include <string.h>

#include "emulator/device/vector/instructions.h"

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
