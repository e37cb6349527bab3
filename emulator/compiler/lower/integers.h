// Integers of 1 to 64 bits. One of 1 bit is a mask, and the others lie zero-extended in a word or a long.
#pragma once

#include "emulator/compiler/lower/build.h"

static inline wp_register_type wp_type_for(uint32_t bits) {
  if (bits == 1) return WP_TYPE_MASK;
  return bits <= 32 ? WP_TYPE_WORD : WP_TYPE_LONG;
}

// The integer extended over a whole word or long, as arithmetic needs it.
wp_node *wp_widen(wp_graph *graph, wp_node *integer, uint32_t bits, bool is_signed);

// The integer in the low bits of a word or long.
wp_node *wp_narrow(wp_graph *graph, wp_node *whole, uint32_t bits);

wp_node *wp_resize(wp_graph *graph, wp_node *integer, uint32_t from_bits, uint32_t to_bits, bool is_signed);

// Any of the machine's operations on two integers, at this width.
wp_node *wp_integer_binary(wp_graph *graph, wp_opcode opcode, wp_node *a, wp_node *b, uint32_t bits);
wp_node *wp_integer_compare(wp_graph *graph, wp_opcode opcode, bool negates, wp_node *a, wp_node *b,
                            uint32_t bits);

// Whether an addition, subtraction or multiplication overflows.
wp_node *wp_overflows(wp_graph *graph, wp_opcode opcode, bool is_signed, wp_node *a, wp_node *b,
                      uint32_t bits);
