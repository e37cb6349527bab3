#pragma once

#include <jansson.h>
#include <sys/queue.h>

#include "clients/c/warpool.h"
#include "protocol/reader.h"
#include "protocol/rpc.h"

// One allocation holds this, the values under `body` and their texts. Payloads are the reader's own buffers.
struct warpool_reply {
  TAILQ_ENTRY(warpool_reply) link;  // while the client holds it
  uint32_t id;
  bool refused;
  char *json;               // made on demand
  msgpack_zone *additions;  // holds what the client added to `body`, if anything
  int attached_count;
  warpool_buffer **attached;  // each holds a tensor that came by another way, or is NULL
  int payload_count;
  warpool_buffer **payloads;
  msgpack_object body;  // the result, or the error
};

// Makes the reader's current message outlive it. NULL if memory ran out.
warpool_reply *wp_client_reply_keep(const wp_reply *message, wp_reader *reader);

// Frees the reply, and leaves NULL in its place.
static inline void wp_client_reply_drop(warpool_reply **reply) {
  warpool_reply_free(*reply);
  *reply = NULL;
}

// Drops it too. NULL if memory ran out.
json_t *wp_client_reply_to_json(warpool_reply **reply);

// The maps of the tensors in a reply: a list of outputs, or the whole of it.
msgpack_object_array wp_client_reply_tensors(warpool_reply *reply);

// The size of the tensor that such a map describes, or else 0.
int64_t wp_described_bytes(const msgpack_object *map);

// Gives the reply the buffers, one or NULL for each of the tensors' maps, and makes each map name its
// buffer's data in place of where that was. Takes over the list, which is from malloc.
void wp_client_reply_attach(warpool_reply *reply, msgpack_object_array tensors, warpool_buffer **buffers);

// Adds a copy of the text to one of the reply's maps, under a static key. It is left out if memory runs out.
void wp_client_reply_add_text(warpool_reply *reply, const msgpack_object *map, const char *key,
                              msgpack_object_str text);

// The same for a number or a bool, in the result itself.
void wp_client_reply_add(warpool_reply *reply, const char *key, msgpack_object scalar);

// A refusal of the client's own, in the form of the daemon's. It takes the map, which has a code, a message
// and any facts. NULL if memory ran out.
warpool_reply *wp_client_refusal(json_t *error);

// WARPOOL_OK, or WARPOOL_REFUSED with the daemon's code and message.
warpool_status wp_client_reply_status(const warpool_reply *reply, warpool_error *error);
