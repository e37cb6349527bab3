#include "emulator/base/value_limits.h"

#include <float.h>

// A range travels as two doubles, which hold integers exactly up to 2^53.
const wp_value_limits wp_dtype_limits[WP_DTYPE_COUNT] = {
    [WP_FLOAT32] = {-FLT_MAX, FLT_MAX, -1, 1},        [WP_FLOAT16] = {-65504, 65504, -1, 1},
    [WP_BFLOAT16] = {-0x1.fep127, 0x1.fep127, -1, 1}, [WP_INT8] = {INT8_MIN, INT8_MAX, -INT8_MAX, INT8_MAX},
    [WP_UINT8] = {0, UINT8_MAX, 1, UINT8_MAX},        [WP_INT32] = {INT32_MIN, INT32_MAX, -1000, 1000},
    [WP_INT64] = {-0x1p53, 0x1p53, -1000, 1000},      [WP_BOOL] = {0, 1, 0, 1},
    [WP_COMPLEX32] = {-65504, 65504, -1, 1},          [WP_COMPLEX64] = {-FLT_MAX, FLT_MAX, -1, 1},
    [WP_INT16] = {INT16_MIN, INT16_MAX, -1000, 1000}, [WP_UINT16] = {0, UINT16_MAX, 1, 1000},
    [WP_UINT32] = {0, UINT32_MAX, 1, 1000},           [WP_UINT64] = {0, 0x1p53, 1, 1000},
};
