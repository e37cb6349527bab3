// A client's life, and those of its functions that only ask one of its parts.
#include "clients/c/client.h"

#include <stdlib.h>

#include "clients/c/auth.h"
#include "clients/c/failure.h"

enum { DEFAULT_CONNECT_MS = 10000, DEFAULT_SHARED_BYTES = 1 << 20 };

static warpool_status open_client(warpool_client *client, warpool_options options, warpool_error *error) {
  if (options.connect_timeout_ms <= 0) options.connect_timeout_ms = DEFAULT_CONNECT_MS;
  if (options.shared_bytes == 0) options.shared_bytes = DEFAULT_SHARED_BYTES;
  wp_kernel_cache_init(&client->kernels);
  client->segments = (wp_segments){&client->exchange, .least_bytes = INT64_MAX};
  warpool_status status = wp_exchange_open(&client->exchange, &options, error);
  if (status != WARPOOL_OK) return status;
  if (client->exchange.transport.scheme != WP_UNIX)
    return wp_authenticate(&client->exchange, &options, error);
  wp_tune_unix(warpool_descriptor(client));
  if (options.shared_bytes > 0) client->segments.least_bytes = options.shared_bytes;
  return WARPOOL_OK;
}

warpool_client *warpool_connect(const warpool_options *options, warpool_error *error) {
  warpool_client *client = calloc(1, sizeof *client);
  if (!client) {
    wp_client_lack_memory(error, "a client");
    return NULL;
  }
  if (open_client(client, options ? *options : (warpool_options){0}, error) == WARPOOL_OK) return client;
  warpool_close(client);
  return NULL;
}

void warpool_close(warpool_client *client) {
  if (!client) return;
  wp_exchange_close(&client->exchange);
  wp_segments_abandon(&client->segments);
  wp_kernel_cache_destroy(&client->kernels);
  json_decref(client->last_run.params);
  free(client);
}

warpool_buffer *warpool_buffer_new(warpool_client *client, size_t bytes, warpool_error *error) {
  warpool_buffer *buffer = NULL;
  if (bytes <= WP_MAX_TENSOR_BYTES) {
    const int64_t size = (int64_t)bytes;
    if (size >= client->segments.least_bytes) buffer = wp_segment_lease(&client->segments, size);
    if (!buffer) buffer = wp_heap_buffer(size);
  }
  if (!buffer) {
    wp_client_fail(error, WARPOOL_NO_MEMORY, "no memory for a buffer of %zu bytes", bytes);
    return NULL;
  }
  wp_buffer_lend(buffer);
  return buffer;
}

warpool_status warpool_send(warpool_client *client, const warpool_request *request, uint32_t *id,
                            warpool_error *error) {
  return wp_exchange_send(&client->exchange, request, id, error);
}

warpool_status warpool_enqueue(warpool_client *client, const warpool_request *request, uint32_t *id,
                               warpool_error *error) {
  return wp_exchange_enqueue(&client->exchange, request, id, error);
}

warpool_status warpool_receive(warpool_client *client, int timeout_ms, warpool_reply **reply,
                               warpool_error *error) {
  return wp_exchange_receive(&client->exchange, timeout_ms, reply, error);
}

void warpool_flush(warpool_client *client) { wp_exchange_flush(&client->exchange); }
void warpool_cancel_on(warpool_client *client, int fd) { client->exchange.cancel_fd = fd; }
size_t warpool_in_flight(const warpool_client *client) { return client->exchange.in_flight; }
int warpool_descriptor(const warpool_client *client) { return client->exchange.transport.channel.fd; }
short warpool_events(const warpool_client *client) { return wp_exchange_events(&client->exchange); }
