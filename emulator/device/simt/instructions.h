// The functions that execute instructions, by the file that holds them. On a fault each sets the batch's
// state.
#pragma once

#include "emulator/device/simt/batch.h"

typedef void wp_execute(wp_batch *batch, const wp_instruction *instruction);

// arithmetic.c
wp_execute wp_execute_lanes, wp_execute_add, wp_execute_floats, wp_execute_logic, wp_execute_select,
    wp_execute_math;
// compare.c
wp_execute wp_execute_compare;
// threads.c
wp_execute wp_execute_coordinate, wp_execute_argument, wp_execute_ballot, wp_execute_shuffle,
    wp_execute_reduce;
// memory.c
wp_execute wp_execute_load, wp_execute_store, wp_execute_fence, wp_execute_ub_allocate, wp_execute_ub_release;
// atomic.c
wp_execute wp_execute_atomic;
// control.c
wp_execute wp_execute_jump, wp_execute_branch, wp_execute_return, wp_execute_barrier, wp_execute_sync_all,
    wp_execute_fork, wp_execute_trap_if;

// With the instruction's memo, and a reference of its own.
wp_value wp_subtract_longs(wp_batch *batch, const wp_instruction *instruction, wp_value a, wp_value b);

// One step of a reduction, as an atomic would take it.
uint64_t wp_combine_numbers(wp_combine combine, wp_number_kind number, int bytes, uint64_t old,
                            uint64_t value);

// The word that a long's lanes are, if each of them is a signed word.
static inline bool wp_as_word(const wp_values *values, wp_value value, wp_value *word) {
  *word = (wp_value){(uint32_t)value.scalar, value.vector};
  return !wp_is_wide(value) && wp_sums_fit_words(values, (int64_t)value.scalar, value.vector);
}

// The least and greatest of a word's lanes, taken as signed. False if they wrap around.
static inline bool wp_signed_span(const wp_values *values, wp_value word, wp_word_span *span) {
  wp_word_span own = wp_span_of(values, word.vector);
  *span = (wp_word_span){(int32_t)((uint32_t)own.low + (uint32_t)word.scalar),
                         (int32_t)((uint32_t)own.high + (uint32_t)word.scalar)};
  return span->low <= span->high;
}
