// Atomics, lane after lane.
#include "emulator/device/simt/checks/checks.h"
#include "emulator/device/simt/instructions.h"
#include "emulator/device/simt/page_lock.h"

WP_LANE_INLINE uint64_t combine_floats(wp_combine combine, uint64_t old, uint64_t value) {
  if (combine == WP_COMBINE_MIN) return wp_lane_result(WP_OP_FMIN, 32, old, value, 0);
  if (combine == WP_COMBINE_MAX) return wp_lane_result(WP_OP_FMAX, 32, old, value, 0);
  return combine == WP_COMBINE_SUB ? wp_lane_result(WP_OP_FSUB, 32, old, value, 0)
                                   : wp_lane_result(WP_OP_FADD, 32, old, value, 0);
}

static uint64_t combine_halves(wp_combine combine, wp_number_kind number, int bytes, uint64_t old,
                               uint64_t value) {
  uint64_t result = 0;
  for (int shift = 0; shift < 8 * bytes; shift += 16) {
    float (*widen)(uint16_t) = number == WP_NUMBER_HALF ? wp_float16_to_float : wp_bfloat16_to_float;
    float sum = wp_float_of(combine_floats(combine, wp_float_bits(widen((uint16_t)(old >> shift))),
                                           wp_float_bits(widen((uint16_t)(value >> shift)))));
    result |= (uint64_t)(number == WP_NUMBER_HALF ? wp_float_to_float16(sum) : wp_float_to_bfloat16(sum))
              << shift;
  }
  return result;
}

WP_LANE_INLINE uint64_t combined(wp_combine combine, wp_number_kind number, int bytes, uint64_t old,
                                 uint64_t value, uint64_t expected) {
  const bool is_arithmetic = combine <= WP_COMBINE_SUB;
  if (is_arithmetic && number == WP_NUMBER_FLOAT) return combine_floats(combine, old, value);
  if (is_arithmetic && (number == WP_NUMBER_HALF || number == WP_NUMBER_BFLOAT16))
    return combine_halves(combine, number, bytes, old, value);
  const int spare_bits = 64 - 8 * bytes;
  const bool is_less = wp_is_less(old << spare_bits, value << spare_bits, 64, number == WP_NUMBER_SIGNED);
  switch (combine) {
    case WP_COMBINE_ADD: return old + value;
    case WP_COMBINE_MIN: return is_less ? old : value;
    case WP_COMBINE_MAX: return is_less ? value : old;
    case WP_COMBINE_SUB: return old - value;
    case WP_COMBINE_AND: return old & value;
    case WP_COMBINE_OR: return old | value;
    case WP_COMBINE_XOR: return old ^ value;
    case WP_COMBINE_INCREMENT: return old >= value ? 0 : old + 1;
    case WP_COMBINE_DECREMENT: return old == 0 || old > value ? value : old - 1;
    case WP_COMBINE_SWAP: return old == expected ? value : old;
    default: return value;
  }
}

uint64_t wp_combine_numbers(wp_combine combine, wp_number_kind number, int bytes, uint64_t old,
                            uint64_t value) {
  return combined(combine, number, bytes, old, value, 0);
}

WP_LANE_INLINE void update_as(wp_combine combine, wp_number_kind number, int bytes, wp_batch *batch,
                              const wp_access *access, wp_vector *results) {
  const wp_register_type type = bytes == 8 ? WP_TYPE_LONG : WP_TYPE_WORD;
  const wp_value values = wp_operand_of(batch, access->instruction, 1);
  const wp_value expected = wp_operand_of(batch, access->instruction, 2);
  const wp_addresses host = access->host;
  const bool is_shared = access->buffer->residence == WP_IN_GLOBAL;
  const bool orders = batch->thread_orders != NULL;
  wp_page_hold hold = {0};
  for (wp_lane_walk walk = wp_walk(access->lanes, access->warps); wp_next_lane(&walk);) {
    char *address = host.base + host.offsets[walk.lane];
    if (is_shared) wp_hold_page(&hold, address);
    if (orders) wp_order_at_atomic(batch, walk.lane);
    uint64_t old = wp_get_element(address, bytes, 0);
    wp_put_element(address, bytes, 0,
                   combined(combine, number, bytes, old, wp_lane_of(values, type, walk.lane),
                            wp_lane_of(expected, type, walk.lane)));
    if (results) wp_put_element(results->words, bytes == 8 ? 8 : 4, (size_t)walk.lane, old);
  }
  wp_end_hold(&hold);
}

// For a sum whose old values are not wanted, and that orders nothing.
WP_LANE_INLINE void add_words(wp_number_kind number, bool is_shared, const wp_batch *batch,
                              const wp_access *access) {
  const wp_value values = wp_operand_of(batch, access->instruction, 1);
  const int32_t *terms = (values.vector ? values.vector : batch->zeros)->words;
  const wp_addresses host = access->host;
  wp_page_hold hold = {0};
  for (wp_lane_walk walk = wp_walk(access->lanes, access->warps); wp_next_lane(&walk);) {
    char *address = host.base + host.offsets[walk.lane];
    if (is_shared) wp_hold_page(&hold, address);
    const uint32_t term = (uint32_t)values.scalar + (uint32_t)terms[walk.lane];
    wp_put_element(address, 4, 0,
                   combined(WP_COMBINE_ADD, number, 4, wp_get_element(address, 4, 0), term, 0));
  }
  wp_end_hold(&hold);
}

WP_LANE_INLINE void update_sums(wp_number_kind number, wp_batch *batch, const wp_access *access,
                                wp_vector *results) {
  if (results || batch->thread_orders) {
    update_as(WP_COMBINE_ADD, number, 4, batch, access, results);
  } else if (access->buffer->residence == WP_IN_GLOBAL) {
    add_words(number, true, batch, access);
  } else {
    add_words(number, false, batch, access);
  }
}

// Sums of words are most of all atomics, so they get loops of their own.
static void update(wp_batch *batch, const wp_access *access, void *results) {
  const wp_instruction *instruction = access->instruction;
  if (batch->tally && !wp_check_sharing(batch, access)) return;
  const bool adds_words = instruction->mode == WP_COMBINE_ADD && instruction->bytes == 4;
  if (adds_words && instruction->number == WP_NUMBER_FLOAT) {
    update_sums(WP_NUMBER_FLOAT, batch, access, results);
  } else if (adds_words &&
             (instruction->number == WP_NUMBER_SIGNED || instruction->number == WP_NUMBER_UNSIGNED)) {
    update_sums(WP_NUMBER_UNSIGNED, batch, access, results);
  } else {
    update_as(instruction->mode, instruction->number, instruction->bytes, batch, access, results);
  }
}

void wp_execute_atomic(wp_batch *batch, const wp_instruction *instruction) {
  wp_vector *results = NULL;
  if (instruction->result != WP_NO_REGISTER)
    results = wp_new_vector(&batch->values, instruction->type == WP_TYPE_LONG, wp_active(batch)->warps);
  if (wp_visit_accesses(batch, instruction, update, results) && results)
    wp_set_result(batch, instruction, wp_varying(results));
}
