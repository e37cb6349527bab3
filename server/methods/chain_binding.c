// Gives the outputs of a chain their memory, and each tensor the host address that its logical one stands
// for.
#include <assert.h>

#include "server/methods/chain.h"

static bool overlap(const wp_buffer *a, const wp_buffer *b) {
  return a->segment == b->segment && (char *)a->data < (char *)b->data + wp_tensor_bytes(&b->type) &&
         (char *)b->data < (char *)a->data + wp_tensor_bytes(&a->type);
}

static bool check_apart(const wp_chain *chain, const wp_operand *result, wp_error *error) {
  for (const wp_chain_tensor *tensor = chain->tensors; tensor < chain->tensors + chain->tensor_count;
       tensor++) {
    const wp_operand *other = &tensor->operand;
    if (other == result || !other->buffer || !overlap(other->buffer, result->buffer)) continue;
    return wp_fail(error, WP_INVALID_ARGUMENT, "into puts %s over %s; they must not overlap", result->field,
                   other->field);
  }
  return true;
}

// Puts `count` results one after another.
static bool place_results(wp_chain *chain, wp_connection *connection, const msgpack_object *into, int first,
                          int count, wp_error *error) {
  wp_place place;
  if (!wp_place_decode(into, &place, error)) return false;
  if (count <= 0) return true;
  wp_tensor_type types[WP_MAX_CHAIN_JOBS * WP_MAX_OUTPUTS];
  wp_buffer *views[WP_MAX_CHAIN_JOBS * WP_MAX_OUTPUTS];
  for (int i = 0; i < count; i++) {
    types[i] = wp_chain_result(chain, first + i)->wire.type;
    views[i] = NULL;
  }
  bool placed = wp_place_tensors(connection, place, types, count, views, error);
  for (int i = 0; i < count; i++) {
    wp_operand *result = wp_chain_result(chain, first + i);
    result->buffer = views[i];
    result->wire.id = place.segment;
    placed = placed && check_apart(chain, result, error);
  }
  return placed;
}

bool wp_chain_place(wp_chain *chain, wp_connection *connection, const msgpack_object *into, wp_error *error) {
  if (!into) return true;
  if (into->type != MSGPACK_OBJECT_ARRAY)
    return place_results(chain, connection, into, 0, chain->result_count, error);
  if (into->via.array.size != (uint32_t)chain->result_count) {
    return wp_fail(error, WP_INVALID_ARGUMENT,
                   "into is a list of %u; it needs a place or nil for each of %d outputs",
                   into->via.array.size, chain->result_count);
  }
  for (int i = 0; i < chain->result_count; i++) {
    const msgpack_object *own = &into->via.array.ptr[i];
    if (own->type != MSGPACK_OBJECT_NIL && !place_results(chain, connection, own, i, 1, error)) return false;
  }
  return true;
}

static bool acquire_results(wp_chain *chain, wp_connection *connection, wp_error *error) {
  for (int i = 0; i < chain->result_count; i++) {
    wp_operand *result = wp_chain_result(chain, i);
    if (wp_result_segment(result)) continue;
    result->buffer = wp_buffer_acquire(&connection->account, &result->wire.type, result->field, error);
    if (!result->buffer) return false;
  }
  return true;
}

static bool resolve_tensors(wp_chain *chain, wp_error *error) {
  for (int i = 0; i < chain->tensor_count; i++) {
    wp_location location = {.tensor = i};
    if (chain->layout &&
        !wp_layout_resolve(chain->layout, chain->layout->tensors[i].extent, &location, error))
      return false;
    assert(location.tensor != WP_NOWHERE || chain->arena);
    chain->tensors[i].data = location.tensor == WP_NOWHERE
                                 ? (char *)chain->arena->data + location.offset
                                 : chain->tensors[location.tensor].operand.buffer->data;
  }
  return true;
}

bool wp_chain_bind(wp_chain *chain, wp_connection *connection, wp_error *error) {
  if (!acquire_results(chain, connection, error)) return false;
  if (wp_chain_arena_bytes(chain) > 0) {
    wp_tensor_type type = wp_bytes_type(wp_chain_arena_bytes(chain));
    chain->arena = wp_buffer_acquire(&connection->account, &type, "the chain's arena", error);
    if (!chain->arena) return false;
  }
  return resolve_tensors(chain, error);
}
