#pragma once

#include <sys/queue.h>

#include "clients/c/warpool.h"
#include "protocol/reader.h"
#include "protocol/rpc.h"

// One allocation holds this, the values under `body` and their texts. Payloads are the reader's own buffers.
struct warpool_reply {
  TAILQ_ENTRY(warpool_reply) link;  // while the client holds it
  uint32_t id;
  bool refused;
  char *json;  // made on demand
  int attached_count;
  warpool_buffer **attached;  // each holds a tensor that came by another way, or is NULL
  int payload_count;
  warpool_buffer **payloads;
  msgpack_object body;  // the result, or the error
};

// Makes the reader's current message outlive it. NULL if memory ran out.
warpool_reply *wp_client_reply_keep(const wp_reply *message, wp_reader *reader);

// Gives the reply the buffers, one or NULL for each of the tensors' maps, and makes each map name its
// buffer's data in place of where that was. Takes over the list, which is from malloc.
void wp_client_reply_attach(warpool_reply *reply, msgpack_object_array tensors, warpool_buffer **buffers);

// WARPOOL_OK, or WARPOOL_REFUSED with the daemon's code and message.
warpool_status wp_client_reply_status(const warpool_reply *reply, warpool_error *error);
