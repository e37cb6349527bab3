// Elements of 1, 2, 4 or 8 bytes, at any alignment.
#pragma once

#include <stddef.h>

#include "emulator/device/simt/lane.h"

typedef uint16_t wp_loose16 __attribute__((aligned(1)));
typedef uint32_t wp_loose32 __attribute__((aligned(1)));
typedef uint64_t wp_loose64 __attribute__((aligned(1)));

WP_LANE_INLINE uint64_t wp_get_element(const void *elements, int bytes, size_t index) {
  if (bytes == 1) return ((const uint8_t *)elements)[index];
  if (bytes == 2) return ((const wp_loose16 *)elements)[index];
  return bytes == 4 ? ((const wp_loose32 *)elements)[index] : ((const wp_loose64 *)elements)[index];
}

WP_LANE_INLINE void wp_put_element(void *elements, int bytes, size_t index, uint64_t value) {
  if (bytes == 1) ((uint8_t *)elements)[index] = (uint8_t)value;
  if (bytes == 2) ((wp_loose16 *)elements)[index] = (uint16_t)value;
  if (bytes == 4) ((wp_loose32 *)elements)[index] = (uint32_t)value;
  if (bytes == 8) ((wp_loose64 *)elements)[index] = value;
}
