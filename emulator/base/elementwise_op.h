// What an element-wise job computes.
#pragma once

typedef enum {
  WP_DIV,
  WP_ADD,
  WP_MAXIMUM,
  WP_SELECT_OP,
  WP_DIV_BY_FLOAT32,  // `div` of 16-bit floats by a scalar that is not rounded to their type
  WP_ELEMENTWISE_OPS
} wp_elementwise_op;
