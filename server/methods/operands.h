// Tensors between the wire and the daemon's buffers.
#pragma once

#include "emulator/emulator.h"
#include "protocol/tensor_codec.h"
#include "server/connection.h"

// A tensor that a request names. The wire's part of it lasts only as long as the request's message.
typedef struct {
  const char *field;
  wp_wire_tensor wire;  // its type is always known
  wp_fill fill;
  wp_buffer *buffer;  // one reference, or NULL
} wp_operand;

extern const char *const wp_input_fields[WP_MAX_INPUTS];  // of a job

// Checks a tensor, and finds it if it is in memory already. Allocates nothing, so a bad job costs no memory.
bool wp_operand_decode(wp_operand *operand, wp_connection *connection, const msgpack_object *value,
                       const char *field, wp_error *error);

// Adds what the operand costs and holds to the work, and returns the bytes that binding it will take.
int64_t wp_operand_estimate(const wp_operand *operand, wp_work *work);

// Gives the operand its buffer. A generated one adds a step to the work, and must then stay in place.
bool wp_operand_bind(wp_operand *operand, wp_connection *connection, wp_work *work, wp_error *error);

// These add `data` or `id` to the map that is open. An id needs wp_store_reserve first.
void wp_write_data(wp_connection *connection, wp_buffer *buffer, int64_t offset, int64_t bytes);
wp_resident *wp_write_new_id(wp_connection *connection, wp_buffer *buffer);
