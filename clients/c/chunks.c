#include "clients/c/chunks.h"

#include <string.h>

#include "clients/c/failure.h"
#include "clients/c/request.h"

enum { CHUNKS_IN_FLIGHT = 4 };  // so that a round trip's delay is hidden

typedef struct {
  wp_exchange *exchange;
  int64_t id, bytes, chunk_bytes;
  const char *source;  // of an upload
  char *destination;   // of a download
} transfer;

static int64_t chunk_length(const transfer *self, int64_t chunk) {
  return wp_min(self->chunk_bytes, self->bytes - chunk * self->chunk_bytes);
}

static warpool_status send_chunk(const transfer *self, int64_t chunk, uint32_t *msgid, warpool_error *error) {
  int64_t offset = chunk * self->chunk_bytes;
  int64_t length = chunk_length(self, chunk);
  warpool_request request = {
      .method = self->source ? "put" : "get",
      .params = json_pack("{sI sI}", "id", (json_int_t)self->id, "offset", (json_int_t)offset)};
  if (self->source) {
    request.chunk = (struct iovec){(void *)(self->source + offset), (size_t)length};
  } else {
    json_object_set_new(request.params, "length", json_integer(length));
  }
  warpool_status status = wp_exchange_send(self->exchange, &request, msgid, error);
  json_decref(request.params);
  return status;
}

static warpool_status take_chunk(const transfer *self, int64_t chunk, uint32_t msgid, warpool_reply **refusal,
                                 warpool_error *error) {
  warpool_reply *reply = NULL;
  warpool_status status = wp_exchange_await(self->exchange, msgid, &reply, error);
  if (status != WARPOOL_OK) {
    *refusal = reply;
    return status;
  }
  if (self->destination) {
    const msgpack_object *data = wp_map_find(&reply->body, "data");
    if (data && data->type == MSGPACK_OBJECT_BIN && data->via.bin.size == chunk_length(self, chunk)) {
      memcpy(self->destination + chunk * self->chunk_bytes, data->via.bin.ptr, data->via.bin.size);
    } else {
      status = wp_exchange_lose(self->exchange, "it sent a chunk of the wrong size", error);
    }
  }
  warpool_reply_free(reply);
  return status;
}

static warpool_status move_chunks(transfer self, warpool_reply **refusal, warpool_error *error) {
  self.chunk_bytes = wp_min(self.exchange->inline_bytes, WP_MAX_CHUNK_BYTES);
  int64_t count = wp_ceil_div(self.bytes, self.chunk_bytes);
  int64_t sent = 0;
  int64_t taken = 0;
  uint32_t msgids[CHUNKS_IN_FLIGHT] = {0};
  warpool_status status = WARPOOL_OK;
  while (status == WARPOOL_OK && taken < count) {
    if (sent < wp_min(count, taken + CHUNKS_IN_FLIGHT)) {
      status = send_chunk(&self, sent, &msgids[sent % CHUNKS_IN_FLIGHT], error);
      if (status == WARPOOL_OK) sent++;
    } else {
      status = take_chunk(&self, taken, msgids[taken % CHUNKS_IN_FLIGHT], refusal, error);
      taken++;
    }
  }
  for (; taken < sent; taken++) {  // the caller must never see these replies
    warpool_reply *late = NULL;
    wp_exchange_await(self.exchange, msgids[taken % CHUNKS_IN_FLIGHT], &late, NULL);
    warpool_reply_free(late);
  }
  return status;
}

void wp_free_resident(wp_exchange *exchange, int64_t id) {
  wp_exchange_ask(exchange, "free", json_pack("{sI}", "id", (json_int_t)id), NULL, NULL);
}

warpool_status wp_upload(wp_exchange *exchange, const wp_wire_tensor *tensor, warpool_reply **reply,
                         warpool_error *error) {
  warpool_request begin = {.method = "put",
                           .params = json_pack("{sb}", "chunked", true),
                           .tensor_count = 1,
                           .tensors = &(wp_wire_tensor){.type = tensor->type}};
  warpool_status status = wp_exchange_call(exchange, &begin, reply, error);
  json_decref(begin.params);
  if (status != WARPOOL_OK) return status;
  transfer upload = {exchange, warpool_reply_integer(*reply, "id", 0), wp_tensor_bytes(&tensor->type),
                     .source = tensor->data};
  warpool_reply *refusal = NULL;
  status = move_chunks(upload, &refusal, error);
  if (status == WARPOOL_OK) return status;
  wp_free_resident(exchange, upload.id);
  warpool_reply_free(*reply);
  *reply = refusal;
  return status;
}

warpool_status wp_download(wp_exchange *exchange, int64_t id, char *data, int64_t bytes,
                           warpool_reply **refusal, warpool_error *error) {
  transfer download = {exchange, id, bytes};
  download.destination = data;
  return move_chunks(download, refusal, error);
}
