#include "clients/c/reply.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "clients/c/buffer.h"
#include "clients/c/failure.h"
#include "clients/c/json.h"
#include "protocol/tensor_codec.h"

static size_t aligned(size_t bytes) { return (size_t)wp_round_up((int64_t)bytes, _Alignof(msgpack_object)); }

// At most what `keep` needs for the values of a message, and for aligned copies of its small bins.
static size_t room_for_values(const wp_scanner *scanned) {
  size_t bins = scanned->bin_count ? (size_t)scanned->offset + (size_t)scanned->bin_count * aligned(1) : 0;
  return (size_t)scanned->items * sizeof(msgpack_object) + bins;
}

typedef struct {
  warpool_reply *reply;
  wp_reader *reader;
  char *unused;
  const char *envelope, *kept_envelope;  // in which the texts lie
} keeper;

static void *copy(keeper *to, const void *data, size_t bytes) {
  char *kept = to->unused;
  if (bytes > 0) memcpy(kept, data, bytes);
  to->unused += aligned(bytes);
  return kept;
}

static void keep_contents(keeper *to, msgpack_object *value);

// Points a value at copies of what it held. Most are numbers and texts, which are not worth a call.
static inline void keep(keeper *to, msgpack_object *value) {
  if (value->type == MSGPACK_OBJECT_STR) {
    value->via.str.ptr = to->kept_envelope + (value->via.str.ptr - to->envelope);
  } else if (value->type != MSGPACK_OBJECT_POSITIVE_INTEGER) {
    keep_contents(to, value);
  }
}

static void keep_contents(keeper *to, msgpack_object *value) {
  msgpack_object_union *via = &value->via;
  if (value->type == MSGPACK_OBJECT_BIN && via->bin.size < WP_PAYLOAD_BYTES) {
    via->bin.ptr = copy(to, via->bin.ptr, via->bin.size);
  } else if (value->type == MSGPACK_OBJECT_BIN) {
    to->reply->payloads[to->reply->payload_count++] = wp_reader_take(to->reader, via->bin.ptr);
  } else if (value->type == MSGPACK_OBJECT_ARRAY) {
    via->array.ptr = copy(to, via->array.ptr, via->array.size * sizeof(msgpack_object));
    for (uint32_t i = 0; i < via->array.size; i++) keep(to, &via->array.ptr[i]);
  } else if (value->type == MSGPACK_OBJECT_MAP) {
    via->map.ptr = copy(to, via->map.ptr, via->map.size * sizeof(msgpack_object_kv));
    for (uint32_t i = 0; i < via->map.size; i++) {
      keep(to, &via->map.ptr[i].key);
      keep(to, &via->map.ptr[i].val);
    }
  } else if (value->type == MSGPACK_OBJECT_EXT) {
    value->type = MSGPACK_OBJECT_NIL;
  }
}

warpool_reply *wp_client_reply_keep(const wp_reply *message, wp_reader *reader) {
  const msgpack_object *body = message->error ? message->error : message->result;
  struct iovec envelope = wp_reader_envelope(reader);
  size_t payload_list = aligned((size_t)reader->scanner.payload_count * sizeof(void *));
  warpool_reply *reply =
      malloc(sizeof *reply + payload_list + aligned(envelope.iov_len) + room_for_values(&reader->scanner));
  if (!reply) return NULL;
  *reply = (warpool_reply){.id = message->msgid, .refused = message->error != NULL, .body = *body};
  reply->payloads = (warpool_buffer **)(reply + 1);
  keeper to = {reply, reader, (char *)(reply + 1) + payload_list, envelope.iov_base};
  to.kept_envelope = copy(&to, envelope.iov_base, envelope.iov_len);
  keep(&to, &reply->body);
  return reply;
}

json_t *wp_client_reply_to_json(warpool_reply **reply) {
  json_t *body = wp_json_of(&(*reply)->body);
  wp_client_reply_drop(reply);
  return body;
}

void warpool_reply_free(warpool_reply *reply) {
  if (!reply) return;
  for (int i = 0; i < reply->payload_count; i++) warpool_buffer_free(reply->payloads[i]);
  for (int i = 0; i < reply->attached_count; i++) warpool_buffer_free(reply->attached[i]);
  free((void *)reply->attached);
  msgpack_zone_free(reply->additions);
  free(reply->json);
  free(reply);
}

msgpack_object_array wp_client_reply_tensors(warpool_reply *reply) {
  const msgpack_object *outputs = wp_map_find(&reply->body, "outputs");
  if (outputs && outputs->type == MSGPACK_OBJECT_ARRAY) return outputs->via.array;
  return (msgpack_object_array){1, &reply->body};
}

int64_t wp_described_bytes(const msgpack_object *map) {
  wp_tensor_type type;
  wp_error ignored;
  return wp_tensor_type_decode(map, "", &type, &ignored) ? wp_tensor_bytes(&type) : 0;
}

// The bin is given no size, since it could not hold every tensor's.
static void name_data(msgpack_object *tensor, const char *data) {
  static const char name[] = "data";
  if (tensor->type != MSGPACK_OBJECT_MAP) return;
  msgpack_object_map *map = &tensor->via.map;
  uint32_t kept = 0;
  for (uint32_t i = 0; i < map->size; i++) {
    const msgpack_object *key = &map->ptr[i].key;
    if (wp_value_is(key, "dtype") || wp_value_is(key, "shape")) map->ptr[kept++] = map->ptr[i];
  }
  if (kept == map->size) return;
  map->ptr[kept] = (msgpack_object_kv){{MSGPACK_OBJECT_STR, {.str = {sizeof name - 1, name}}},
                                       {MSGPACK_OBJECT_BIN, {.bin = {0, data}}}};
  map->size = kept + 1;
}

void wp_client_reply_attach(warpool_reply *reply, msgpack_object_array tensors, warpool_buffer **buffers) {
  reply->attached = buffers;
  reply->attached_count = (int)tensors.size;
  for (uint32_t i = 0; i < tensors.size; i++) {
    if (!buffers[i]) continue;
    wp_buffer_lend(buffers[i]);
    name_data(&tensors.ptr[i], buffers[i]->data);
  }
}

static void *allocate_addition(warpool_reply *reply, size_t bytes) {
  if (!reply->additions) reply->additions = msgpack_zone_new(MSGPACK_ZONE_CHUNK_SIZE);
  return reply->additions ? msgpack_zone_malloc(reply->additions, aligned(bytes)) : NULL;
}

static void add_entry(warpool_reply *reply, const msgpack_object *map, const char *key,
                      msgpack_object value) {
  msgpack_object_map *entries = (msgpack_object_map *)&map->via.map;
  size_t bytes = entries->size * sizeof(msgpack_object_kv);
  msgpack_object_kv *grown = allocate_addition(reply, bytes + sizeof *grown);
  if (!grown) return;
  memcpy(grown, entries->ptr, bytes);
  grown[entries->size] =
      (msgpack_object_kv){{MSGPACK_OBJECT_STR, {.str = {(uint32_t)strlen(key), key}}}, value};
  *entries = (msgpack_object_map){entries->size + 1, grown};
}

void wp_client_reply_add(warpool_reply *reply, const char *key, msgpack_object scalar) {
  if (reply->body.type == MSGPACK_OBJECT_MAP) add_entry(reply, &reply->body, key, scalar);
}

void wp_client_reply_add_text(warpool_reply *reply, const msgpack_object *map, const char *key,
                              msgpack_object_str text) {
  char *copy = allocate_addition(reply, text.size + 1);
  if (!copy) return;
  text.ptr = memcpy(copy, text.ptr, text.size);
  add_entry(reply, map, key, (msgpack_object){MSGPACK_OBJECT_STR, {.str = text}});
}

// The texts of its body lie in a copy of the packer's bytes, which follows it in one allocation.
static warpool_reply *unpack_refusal(const wp_packer *packer) {
  warpool_reply *reply = malloc(sizeof *reply + packer->used);
  if (!reply) return NULL;
  const char *bytes = memcpy(reply + 1, packer->buffer, packer->used);
  msgpack_unpacked body = {0};
  if (msgpack_unpack_next(&body, bytes, packer->used, NULL) != MSGPACK_UNPACK_SUCCESS) {
    free(reply);
    return NULL;
  }
  *reply = (warpool_reply){.id = WP_NO_MSGID, .refused = true, .additions = body.zone, .body = body.data};
  return reply;
}

warpool_reply *wp_client_refusal(json_t *error) {
  if (!error) return NULL;
  wp_packer packer;
  wp_packer_init(&packer);
  wp_pack_json(&packer, NULL, error);
  json_decref(error);
  warpool_reply *reply = packer.failed ? NULL : unpack_refusal(&packer);
  wp_packer_destroy(&packer);
  return reply;
}

static warpool_buffer **find_holder(warpool_buffer **buffers, int count, const void *data) {
  for (int i = 0; i < count; i++) {
    if (buffers[i] && buffers[i]->data == data) return &buffers[i];
  }
  return NULL;
}

warpool_buffer *warpool_reply_take(warpool_reply *reply, const warpool_tensor *tensor) {
  warpool_buffer **slot = find_holder(reply->attached, reply->attached_count, tensor->data);
  if (!slot) slot = find_holder(reply->payloads, reply->payload_count, tensor->data);
  if (!slot) return NULL;
  warpool_buffer *taken = *slot;
  *slot = NULL;
  return taken;
}

warpool_status wp_client_reply_status(const warpool_reply *reply, warpool_error *error) {
  if (!reply->refused) return WARPOOL_OK;
  wp_error cause;
  wp_error_decode(&reply->body, &cause);
  wp_client_fail(error, WARPOOL_REFUSED, "%s", cause.message);
  size_t length;
  const char *code = warpool_reply_text(reply, "code", &length);  // a newer daemon may have more codes
  if (error && code) snprintf(error->code, sizeof error->code, "%.*s", (int)length, code);
  return WARPOOL_REFUSED;
}

static const msgpack_object *child(const msgpack_object *parent, const char *step, size_t length) {
  if (parent->type == MSGPACK_OBJECT_ARRAY) {
    char *end;
    unsigned long position = strtoul(step, &end, 10);
    bool found = length > 0 && end == step + length && position < parent->via.array.size;
    return found ? &parent->via.array.ptr[position] : NULL;
  }
  char key[64];
  if (length >= sizeof key) return NULL;
  memcpy(key, step, length);
  key[length] = '\0';
  return wp_map_find(parent, key);
}

// Nil where the path leads nowhere.
static const msgpack_object *find(const warpool_reply *reply, const char *path) {
  static const msgpack_object nil = {.type = MSGPACK_OBJECT_NIL};
  const msgpack_object *value = &reply->body;
  while (value && *path) {
    size_t length = strcspn(path, ".");
    value = child(value, path, length);
    path += length;
    if (*path == '.') path++;
  }
  return value ? value : &nil;
}

uint32_t warpool_reply_id(const warpool_reply *reply) { return reply->id; }

int64_t warpool_reply_integer(const warpool_reply *reply, const char *path, int64_t fallback) {
  wp_error ignored;
  int64_t value;
  return wp_value_integer(find(reply, path), path, &value, &ignored) ? value : fallback;
}

double warpool_reply_real(const warpool_reply *reply, const char *path, double fallback) {
  wp_error ignored;
  double value;
  return wp_value_real(find(reply, path), path, &value, &ignored) ? value : fallback;
}

const char *warpool_reply_text(const warpool_reply *reply, const char *path, size_t *length) {
  const msgpack_object *value = find(reply, path);
  bool found = value->type == MSGPACK_OBJECT_STR;
  *length = found ? value->via.str.size : 0;
  return found ? value->via.str.ptr : NULL;
}

static bool holds_tensor(const warpool_reply *reply, const msgpack_object *data, const wp_tensor_type *type) {
  if (!data || data->type != MSGPACK_OBJECT_BIN) return false;
  return data->via.bin.size == wp_tensor_bytes(type) ||
         find_holder(reply->attached, reply->attached_count, data->via.bin.ptr);
}

warpool_status warpool_reply_tensor(const warpool_reply *reply, const char *path, warpool_tensor *tensor,
                                    warpool_error *error) {
  const msgpack_object *map = find(reply, path);
  const msgpack_object *data = wp_map_find(map, "data");
  wp_tensor_type type;
  wp_error ignored;
  if (!wp_tensor_type_decode(map, path, &type, &ignored) || !holds_tensor(reply, data, &type))
    return wp_client_fail(error, WARPOOL_INVALID, "the reply has no tensor with its data at \"%s\"", path);
  *tensor = (warpool_tensor){
      wp_dtypes[type.dtype].name, type.shape.rank, {0}, data->via.bin.ptr, (size_t)wp_tensor_bytes(&type)};
  memcpy(tensor->shape, type.shape.dims, (size_t)type.shape.rank * sizeof tensor->shape[0]);
  return WARPOOL_OK;
}

const char *warpool_reply_json(warpool_reply *reply) {
  if (reply->json) return reply->json;
  json_t *body = wp_json_of(&reply->body);
  reply->json = json_dumps(body, JSON_COMPACT | JSON_ENCODE_ANY);
  json_decref(body);
  return reply->json;
}
