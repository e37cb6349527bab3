// Lowers the intrinsics that clang makes of ordinary code.
#include "emulator/base/numbers.h"
#include "emulator/compiler/lower/translator.h"

// One element of a call.
typedef struct {
  wp_graph *graph;
  wp_opcode opcode;
  bool is_signed;
  wp_node *a, *b, *c;
  uint32_t bits, result_bits;  // the first is that of `a`
} site;

static wp_node *whole(const site *at, wp_node *integer) {
  return wp_widen(at->graph, integer, at->bits, at->is_signed);
}

static wp_node *same(const site *at) { return at->a; }

static wp_node *float_operation(const site *at) {
  return wp_build(at->graph, (wp_instruction){.opcode = at->opcode, .type = WP_TYPE_WORD}, at->a, at->b,
                  at->c);
}

static wp_node *integer_operation(const site *at) {
  return wp_integer_binary(at->graph, at->opcode, at->a, at->b, at->bits);
}

static wp_node *absolute(const site *at) {
  wp_node *a = whole(at, at->a);
  wp_node *negative = wp_binary(at->graph, WP_OP_SUB, wp_constant_of(at->graph, a->type, 0), a);
  return wp_narrow(at->graph, wp_binary(at->graph, WP_OP_SMAX, a, negative), at->bits);
}

static wp_node *population(const site *at) {
  return wp_narrow(at->graph, wp_unary(at->graph, WP_OP_POPULATION, whole(at, at->a)), at->bits);
}

static wp_node *leading_zeros(const site *at) {
  wp_node *count = wp_unary(at->graph, WP_OP_LEADING_ZEROS, whole(at, at->a));
  return wp_narrow(at->graph, wp_with_constant(at->graph, WP_OP_SUB, count, wp_width(count->type) - at->bits),
                   at->bits);
}

static wp_node *trailing_zeros(const site *at) {
  wp_node *a = whole(at, at->a), *less = wp_with_constant(at->graph, WP_OP_SUB, a, 1);
  site below = *at;
  below.a = wp_narrow(at->graph, wp_binary(at->graph, WP_OP_AND, less, wp_not(at->graph, a)), at->bits);
  return population(&below);
}

// Swaps neighbouring groups of bits, from groups of `least` up.
static wp_node *reverse_groups(const site *at, uint32_t least) {
  wp_graph *graph = at->graph;
  wp_node *a = whole(at, at->a);
  uint32_t size = least;
  for (; size < at->bits; size *= 2) {
    const uint64_t low_groups = UINT64_MAX / (wp_low_bits(size) + 2);  // 0x55..., 0x33..., 0x0f..., and so on
    wp_node *up = wp_with_constant(graph, WP_OP_SHL, wp_with_constant(graph, WP_OP_AND, a, low_groups), size);
    wp_node *down =
        wp_with_constant(graph, WP_OP_AND, wp_with_constant(graph, WP_OP_LSHR, a, size), low_groups);
    a = wp_binary(graph, WP_OP_OR, up, down);
  }
  return wp_narrow(graph, wp_with_constant(graph, WP_OP_LSHR, a, size - at->bits), at->bits);
}

static wp_node *reverse_bits(const site *at) { return reverse_groups(at, 1); }
static wp_node *reverse_bytes(const site *at) { return reverse_groups(at, 8); }

static wp_node *funnel_shift(const site *at) {
  wp_graph *graph = at->graph;
  bool is_left = at->opcode == WP_OP_SHL;
  wp_opcode opposite = is_left ? WP_OP_LSHR : WP_OP_SHL;
  wp_node *count = wp_with_constant(graph, WP_OP_UREM, whole(at, at->c), at->bits);
  wp_node *kept = wp_binary(graph, at->opcode, whole(at, is_left ? at->a : at->b), count);
  wp_node *entering = whole(at, is_left ? at->b : at->a);
  // A shift by the whole width takes two steps.
  uint32_t first_step = wp_is_constant(count) && count->ones > 0 ? 0 : 1;
  wp_node *rest =
      wp_binary(graph, WP_OP_SUB, wp_constant_of(graph, count->type, at->bits - first_step), count);
  entering = wp_binary(graph, opposite, wp_with_constant(graph, opposite, entering, first_step), rest);
  return wp_narrow(graph, wp_binary(graph, WP_OP_OR, kept, entering), at->bits);
}

static wp_node *saturate(const site *at) {
  wp_graph *graph = at->graph;
  wp_register_type type = at->a->type;
  uint64_t most = wp_low_bits(at->is_signed ? at->bits - 1 : at->bits);
  wp_node *limit = wp_constant_of(graph, type, at->opcode == WP_OP_ADD || at->is_signed ? most : 0);
  if (at->is_signed) {
    wp_node *is_negative =
        wp_integer_compare(graph, WP_OP_SLESS, false, at->a, wp_constant_of(graph, type, 0), at->bits);
    limit = wp_build_select(graph, is_negative, wp_constant_of(graph, type, most + 1), limit);
  }
  wp_node *overflows = wp_overflows(graph, at->opcode, at->is_signed, at->a, at->b, at->bits);
  return wp_build_select(graph, overflows, limit, integer_operation(at));
}

static wp_node *order(const site *at) {
  wp_graph *graph = at->graph;
  wp_node *is_less = wp_integer_compare(graph, at->opcode, false, at->a, at->b, at->bits);
  wp_node *is_more = wp_integer_compare(graph, at->opcode, false, at->b, at->a, at->bits);
  wp_node *one_or_zero = wp_resize(graph, is_more, 1, at->result_bits, false);
  return wp_build_select(graph, is_less,
                         wp_constant_of(graph, one_or_zero->type, wp_low_bits(at->result_bits)), one_or_zero);
}

static wp_node *magnitude(const site *at) {
  return wp_with_constant(at->graph, WP_OP_AND, at->a, ~WP_FLOAT_SIGN);
}

static wp_node *copy_sign(const site *at) {
  wp_node *sign = wp_with_constant(at->graph, WP_OP_AND, at->b, WP_FLOAT_SIGN);
  return wp_binary(at->graph, WP_OP_OR, magnitude(at), sign);
}

static wp_node *multiply_add(const site *at) {
  return wp_binary(at->graph, WP_OP_FADD, wp_binary(at->graph, WP_OP_FMUL, at->a, at->b), at->c);
}

static wp_node *is_in_classes(const site *at) {
  // Each is a range of magnitudes, which ends where the next starts, and LLVM's bit for it with each sign.
  static const struct {
    uint32_t first;
    int positive, negative;
  } classes[] = {{0, 6, 5},          {1, 7, 4},          {0x00800000, 8, 3}, {0x7f800000, 9, 2},
                 {0x7f800001, 0, 0}, {0x7fc00000, 1, 1}, {0x80000000}};
  wp_graph *graph = at->graph;
  wp_require(graph, wp_is_constant(at->b));
  wp_node *holds = wp_constant_of(graph, WP_TYPE_MASK, 0);
  for (int i = 0; i + 1 < WP_COUNT(classes); i++) {
    bool positive = at->b->ones >> classes[i].positive & 1, negative = at->b->ones >> classes[i].negative & 1;
    if (!positive && !negative) continue;
    wp_node *bits = positive && negative ? magnitude(at) : at->a;
    wp_node *place =
        wp_with_constant(graph, WP_OP_SUB, bits, classes[i].first + (positive ? 0 : WP_FLOAT_SIGN));
    holds = wp_binary(graph, WP_OP_OR, holds,
                      wp_with_constant(graph, WP_OP_ULESS, place, classes[i + 1].first - classes[i].first));
  }
  return holds;
}

typedef struct {
  const char *name;  // up to the types at its end
  wp_node *(*lower)(const site *at);
  int operand_count;
  wp_opcode opcode;
  bool is_signed;
} intrinsic;

// Those that have no function give the operation's result, and whether it overflows.
static const intrinsic intrinsics[] = {
    {"sadd.with.overflow.", NULL, 2, WP_OP_ADD, true},
    {"ssub.with.overflow.", NULL, 2, WP_OP_SUB, true},
    {"smul.with.overflow.", NULL, 2, WP_OP_MUL, true},
    {"uadd.with.overflow.", NULL, 2, WP_OP_ADD},
    {"usub.with.overflow.", NULL, 2, WP_OP_SUB},
    {"umul.with.overflow.", NULL, 2, WP_OP_MUL},
    {"smin.", integer_operation, 2, WP_OP_SMIN},
    {"smax.", integer_operation, 2, WP_OP_SMAX},
    {"umin.", integer_operation, 2, WP_OP_UMIN},
    {"umax.", integer_operation, 2, WP_OP_UMAX},
    {"ptrmask.", integer_operation, 2, WP_OP_AND},
    {"abs.", absolute, 1, .is_signed = true},
    {"ctpop.", population, 1},
    {"ctlz.", leading_zeros, 1},
    {"cttz.", trailing_zeros, 1},
    {"bitreverse.", reverse_bits, 1},
    {"bswap.", reverse_bytes, 1},
    {"fshl.", funnel_shift, 3, WP_OP_SHL},
    {"fshr.", funnel_shift, 3, WP_OP_LSHR},
    {"sadd.sat.", saturate, 2, WP_OP_ADD, true},
    {"ssub.sat.", saturate, 2, WP_OP_SUB, true},
    {"uadd.sat.", saturate, 2, WP_OP_ADD},
    {"usub.sat.", saturate, 2, WP_OP_SUB},
    {"scmp.", order, 2, WP_OP_SLESS},
    {"ucmp.", order, 2, WP_OP_ULESS},
    {"expect.", same, 1},
    {"canonicalize.", same, 1},
    {"fabs.", magnitude, 1},
    {"copysign.", copy_sign, 2},
    {"fmuladd.", multiply_add, 3},
    {"is.fpclass.", is_in_classes, 2},
    {"fma.", float_operation, 3, WP_OP_FMA},
    {"minnum.", float_operation, 2, WP_OP_FMIN},
    {"maxnum.", float_operation, 2, WP_OP_FMAX},
    {"minimumnum.", float_operation, 2, WP_OP_FMIN},
    {"maximumnum.", float_operation, 2, WP_OP_FMAX},
    {"sqrt.", float_operation, 1, WP_OP_FSQRT},
    {"floor.", float_operation, 1, WP_OP_FLOOR},
    {"ceil.", float_operation, 1, WP_OP_CEIL},
    {"trunc.", float_operation, 1, WP_OP_FTRUNC},
    {"rint.", float_operation, 1, WP_OP_RINT},
    {"nearbyint.", float_operation, 1, WP_OP_RINT},
    {"roundeven.", float_operation, 1, WP_OP_RINT},
};

static wp_lowered lower_with_overflow(wp_translator *translator, const ir_instruction *call,
                                      const intrinsic *row) {
  wp_graph *graph = translator->graph;
  wp_lowered a = wp_lower_operand(translator, call, 0), b = wp_lower_operand(translator, call, 1);
  wp_lowered result = wp_new_value(translator, call->type);
  uint32_t bits = a.type->bits;
  wp_require(graph, a.type == b.type && bits > 0 && call->type->leaf_count == a.type->leaf_count + 1);
  if (bits > 64) {
    memcpy(result.leaves, wp_wide_binary(translator, row->opcode, a, b).leaves, 2 * sizeof(wp_node *));
    result.leaves[2] = wp_wide_overflows(translator, row->opcode, row->is_signed, a, b);
  } else {
    result.leaves[0] = wp_integer_binary(graph, row->opcode, a.leaves[0], b.leaves[0], bits);
    result.leaves[1] = wp_overflows(graph, row->opcode, row->is_signed, a.leaves[0], b.leaves[0], bits);
  }
  return result;
}

// NULL if the intrinsic takes fewer. An operand that is one scalar serves every element.
static wp_node *element_of(wp_translator *translator, const ir_instruction *call, const intrinsic *row,
                           int operand, size_t element) {
  if (operand >= row->operand_count) return NULL;
  wp_lowered value = wp_lower_operand(translator, call, (size_t)operand);
  if (value.type->leaf_count == 1) return value.leaves[0];
  wp_require(translator->graph, element < value.type->leaf_count);
  return value.leaves[element];
}

static wp_lowered lower_elements(wp_translator *translator, const ir_instruction *call,
                                 const intrinsic *row) {
  wp_graph *graph = translator->graph;
  wp_lowered result = wp_new_value(translator, call->type);
  site at = {graph, row->opcode, row->is_signed,
             .bits = ir_scalar_of(wp_lower_operand(translator, call, 0).type)->bits,
             .result_bits = ir_scalar_of(call->type)->bits};
  if (at.bits > 64 || at.result_bits > 64)
    wp_refuse_here(graph, "this operation is not supported on integers of more than 64 bits");
  wp_require(graph, at.bits > 0 && at.result_bits > 0);
  for (size_t i = 0; i < call->type->leaf_count; i++) {
    at.a = element_of(translator, call, row, 0, i);
    at.b = element_of(translator, call, row, 1, i);
    at.c = element_of(translator, call, row, 2, i);
    result.leaves[i] = row->lower(&at);
  }
  return result;
}

static wp_pointee place_of(wp_translator *translator, const ir_instruction *call, size_t index) {
  uint64_t alignment = wp_ir_operand(translator, call, index)->alignment;
  return (wp_pointee){wp_long_operand(translator, call, index, false), alignment ? alignment : 1,
                      wp_constant_operand(translator, call, 3) != 0};
}

static bool lower_transfer(wp_translator *translator, const ir_instruction *call, ir_text name) {
  bool fills = ir_starts_with(name, "memset."), moves = ir_starts_with(name, "memmove.");
  if (!fills && !moves && !ir_starts_with(name, "memcpy.")) return false;
  wp_pointee to = place_of(translator, call, 0);
  wp_node *length = wp_long_operand(translator, call, 2, false);
  if (fills) {
    wp_fill_bytes(translator, to, wp_scalar_operand(translator, call, 1), length);
  } else {
    wp_copy_bytes(translator, to, place_of(translator, call, 1), length, moves);
  }
  return true;
}

static bool is_hint(ir_text name) {
  static const char *const hints[] = {"lifetime.",    "assume",     "dbg.",     "experimental.noalias.",
                                      "invariant.",   "sideeffect", "prefetch", "stacksave",
                                      "stackrestore", "donothing"};
  for (int i = 0; i < WP_COUNT(hints); i++) {
    if (ir_starts_with(name, hints[i])) return true;
  }
  return false;
}

bool wp_lower_intrinsic(wp_translator *translator, const ir_instruction *call, ir_text name,
                        wp_lowered *result) {
  wp_graph *graph = translator->graph;
  *result = wp_zero_value(translator, call->type);
  if (is_hint(name) || lower_transfer(translator, call, name)) return true;
  for (const intrinsic *row = intrinsics; row < intrinsics + WP_COUNT(intrinsics); row++) {
    if (!ir_starts_with(name, row->name)) continue;
    *result = row->lower ? lower_elements(translator, call, row) : lower_with_overflow(translator, call, row);
    return true;
  }
  wp_trap trap;
  if (wp_find_trap(call, &trap)) {
    wp_trap_if(graph, wp_constant_of(graph, WP_TYPE_MASK, 1), trap);
    return true;
  }
  if (ir_starts_with(name, "load.relative.")) {
    *result = wp_scalar_value(translator, call->type, wp_load_relative(translator, call));
    return true;
  }
  // Such as exp.f32, which C calls expf.
  const char *dot = memchr(name.start, '.', name.size);
  const char *in_c = wp_arena_print(graph->arena, "%.*sf", dot ? (int)(dot - name.start) : 0, name.start);
  return wp_lower_math(translator, call, ir_text_of(in_c), result);
}
