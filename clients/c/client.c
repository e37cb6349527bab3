// Connecting and closing, and those of a client's functions that only ask one of its parts.
#include "clients/c/client.h"

#include <stdlib.h>

#include "clients/c/failure.h"
#include "protocol/token.h"

enum { DEFAULT_CONNECT_MS = 10000, DEFAULT_SHARED_BYTES = 1 << 20 };

// No message quotes the token.
static json_t *find_token(const warpool_options *options, wp_error *error) {
  const char *token = options->token;
  if (!token && !options->token_file) token = wp_option_or_variable(NULL, "WARPOOL_TOKEN");
  const char *path = wp_option_or_variable(options->token_file, "WARPOOL_TOKEN_FILE");
  char stored[WP_TOKEN_BYTES];
  if (token && strlen(token) >= WP_TOKEN_BYTES) {
    wp_error_set(error, WP_INVALID_ARGUMENT, "the token has %zu characters, and no daemon's is that long",
                 strlen(token));
    return NULL;
  }
  if (token) return json_string_nocheck(token);
  if (path) return wp_token_read(path, stored, error) ? json_string_nocheck(stored) : NULL;
  wp_error_set(
      error, WP_INVALID_ARGUMENT,
      "a daemon on TCP needs its token; set WARPOOL_TOKEN, or name a file with WARPOOL_TOKEN_FILE or "
      "--token-file");
  return NULL;
}

static const char *advice(const wp_transport *transport) {
  if (transport->scheme == WP_TCP) return "; if the daemon has a certificate, write tls: in place of tcp:";
  if (!transport->channel.failure) return "; is it a warpoold with --tls-cert?";
  return "; the daemon needs --tls-cert, with a certificate for this host name that the system trusts, or "
         "that WARPOOL_CA_FILE or --ca-file holds";
}

// The first call on TCP, which includes any TLS handshake.
static warpool_status authenticate(wp_exchange *exchange, const warpool_options *options,
                                   warpool_error *error) {
  wp_error problem = {WP_TOO_LARGE, "no memory for the token"};
  json_t *token = find_token(options, &problem);
  if (!token) return wp_client_fail(error, WARPOOL_INVALID, "%s", problem.message);
  warpool_error cause;
  int usual_ms = exchange->silence_ms;
  exchange->silence_ms = options->connect_timeout_ms;
  warpool_status status = wp_exchange_ask(exchange, "auth", json_pack("{so}", "token", token), NULL, &cause);
  exchange->silence_ms = usual_ms;
  if (status == WARPOOL_OK) return status;
  const wp_transport *transport = &exchange->transport;
  if (status != WARPOOL_REFUSED) {
    return wp_client_fail(error, WARPOOL_DISCONNECTED, "%s%s", cause.message, advice(transport));
  }
  bool wrong = strcmp(cause.code, wp_code_names[WP_UNAUTHENTICATED]) == 0;
  wp_client_fail(error, WARPOOL_DISCONNECTED, "%s refused the %s: %s", transport->name,
                 wrong ? "token" : "connection", cause.message);
  if (error) memcpy(error->code, cause.code, sizeof cause.code);
  return WARPOOL_DISCONNECTED;
}

static warpool_status open_client(warpool_client *client, warpool_options options, warpool_error *error) {
  if (options.connect_timeout_ms <= 0) options.connect_timeout_ms = DEFAULT_CONNECT_MS;
  if (options.shared_bytes == 0) options.shared_bytes = DEFAULT_SHARED_BYTES;
  wp_kernel_cache_init(&client->kernels);
  client->segments = (wp_segments){&client->exchange, .least_bytes = INT64_MAX};
  warpool_status status = wp_exchange_open(&client->exchange, &options, error);
  if (status != WARPOOL_OK) return status;
  if (client->exchange.transport.scheme != WP_UNIX) return authenticate(&client->exchange, &options, error);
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
