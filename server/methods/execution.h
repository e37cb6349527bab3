// What `run` and `launch` share: the mode, and the results, where they go and in what form.
#pragma once

#include "server/methods/handler.h"
#include "server/methods/operands.h"

typedef enum { WP_RETURN_TENSORS, WP_RETURN_IDS, WP_RETURN_DIGEST, WP_RETURN_NONE } wp_return_form;

// The keys that both methods take, which come first in each one's list.
#define WP_EXECUTION_KEYS "inputs", "mode", "return", "deadline_ms", "into"
enum { WP_AT_INPUTS, WP_AT_MODE, WP_AT_RETURN, WP_AT_DEADLINE, WP_AT_INTO, WP_EXECUTION_KEY_COUNT };

// The first member of such a method's state.
typedef struct {
  wp_work work;
  bool checked;
  wp_return_form form;
  wp_operand **results;  // of each, only the field, the type and the buffer count
  int result_count;
} wp_execution;

bool wp_execution_decode(wp_execution *self, const msgpack_object *const *values, wp_error *error);

// Puts results in the segments that `into` names: one place for them all, a list with one for each, or NULL.
// Refuses any other that could not travel.
bool wp_execution_place_results(wp_execution *self, wp_connection *connection, const msgpack_object *into,
                                wp_error *error);

// Refuses a placed result that overlaps the tensor.
bool wp_execution_avoid(const wp_execution *self, const wp_operand *tensor, wp_error *error);

// Adds what they cost to the work, and returns the bytes that acquiring them will take.
int64_t wp_execution_estimate_results(wp_execution *self);
bool wp_execution_acquire_results(wp_execution *self, wp_connection *connection, wp_error *error);

// At most one step for each result. They come last.
void wp_execution_add_digests(wp_execution *self);

// Between these two, write the rest of the reply's map. The first returns NULL on failure.
wp_writer *wp_execution_begin_reply(wp_execution *self, wp_error *error);
void wp_execution_end_reply(wp_execution *self, wp_writer *out);
