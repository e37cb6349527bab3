// Gives the intermediates of a chain their memory, and each tensor the host address that its logical one
// stands for.
#include <assert.h>

#include "server/methods/chain.h"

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
  if (wp_chain_arena_bytes(chain) > 0) {
    wp_tensor_type type = wp_bytes_type(wp_chain_arena_bytes(chain));
    chain->arena = wp_buffer_acquire(&connection->account, &type, "the chain's arena", error);
    if (!chain->arena) return false;
  }
  return resolve_tensors(chain, error);
}
