#include "server/methods/control.h"

#include "protocol/job_codec.h"

static bool only_key(const wp_request *request, const char *key, const msgpack_object **value,
                     wp_error *error) {
  return wp_map_split(request->params, "the request", (wp_names){&key, sizeof key, 1}, value, error);
}

static bool check_token(const wp_credentials *credentials, const msgpack_object *token, wp_error *error) {
  if (!token || token->type != MSGPACK_OBJECT_STR)
    return wp_fail(error, WP_UNAUTHENTICATED, "auth needs the daemon's token, as a str");
  return wp_credentials_accept(credentials, token->via.str.ptr, token->via.str.size) ||
         wp_fail(error, WP_UNAUTHENTICATED,
                 "the token is wrong; it must be the one in the daemon's --token-file");
}

// A Unix socket's mode has already decided who may use it.
bool wp_method_auth(wp_connection *connection, const wp_request *request, wp_error *error) {
  const msgpack_object *token = NULL;
  if (!only_key(request, "token", &token, error)) return false;
  if (connection->scheme != WP_UNIX && !check_token(&connection->server->credentials, token, error))
    return false;
  wp_connection_authenticate(connection);
  wp_result_plain(connection, request, (msgpack_object){MSGPACK_OBJECT_NIL});
  return true;
}

bool wp_method_cancel(wp_connection *connection, const wp_request *request, wp_error *error) {
  const msgpack_object *value = NULL;
  int64_t msgid = 0;
  if (!only_key(request, "msgid", &value, error) || !wp_value_integer(value, "msgid", &msgid, error))
    return false;
  const bool found = wp_requests_cancel(connection, msgid);
  wp_result_plain(connection, request, (msgpack_object){MSGPACK_OBJECT_BOOLEAN, {.boolean = found}});
  return true;
}

bool wp_method_stats(wp_connection *connection, const wp_request *request, wp_error *error) {
  if (!wp_map_split(request->params, "stats", (wp_names){0}, NULL, error)) return false;
  const wp_server *server = connection->server;
  wp_writer *out = wp_result_begin(connection, request->msgid);
  out->real(out, "uptime_s", (double)(wp_now_ns() - server->started_ns) / 1e9);
  out->integer(out, "connections", server->connection_count);
  out->begin_map(out, "queue");
  out->integer(out, "in_flight", server->in_flight_count);
  out->integer(out, "waiting_connections", server->waiting_count);
  out->end(out);
  out->begin_map(out, "memory");
  out->integer(out, "budget_bytes", server->budget.total_bytes);
  out->integer(out, "used_bytes", server->budget.used_bytes);
  out->integer(out, "tensor_bytes", server->budget.tensor_bytes);
  out->integer(out, "spare_bytes", server->budget.spare_bytes);
  out->end(out);
  wp_stats_write(&server->stats, out);
  wp_result_end(connection);
  return true;
}

static void write_host(wp_writer *out, const wp_config *config) {
  out->text(out, "isa", wp_isa_names[config->isa]);
  out->begin_list(out, "isas");
  for (wp_isa isa = 0; isa < WP_ISA_COUNT; isa++) {
    if (wp_isa_available(isa)) out->text(out, NULL, wp_isa_names[isa]);
  }
  out->end(out);
  out->boolean(out, "fused", !config->no_fused);
  out->integer(out, "threads", config->threads);
}

static void write_limits(wp_writer *out, const wp_server *server) {
  out->begin_map(out, "limits");
  for (int row = 0; row < wp_settings.count; row++) {
    const wp_setting *setting = (const wp_setting *)wp_settings.rows + row;
    out->integer(out, setting->name, *(const int64_t *)((const char *)&server->config + setting->offset));
  }
  out->integer(out, "connection_memory_bytes", server->budget.share);
  out->integer(out, "auth_bytes", WP_AUTH_BYTES);
  out->integer(out, "upload_bytes_per_ms", WP_UPLOAD_BYTES_PER_MS);
  out->integer(out, "chunk_bytes", WP_MAX_CHUNK_BYTES);
  out->integer(out, "segments", WP_MAX_SEGMENTS);
  out->integer(out, "inline_tensor_bytes", WP_MAX_INLINE_BYTES);
  out->integer(out, "envelope_bytes", wp_request_limits.envelope_bytes);
  out->integer(out, "payload_bytes", wp_request_limits.payload_bytes);
  out->integer(out, "payloads", WP_MAX_PAYLOADS);
  out->integer(out, "items", wp_request_limits.items);
  out->integer(out, "depth", WP_MAX_DEPTH);
  out->integer(out, "rank", WP_MAX_RANK);
  out->integer(out, "chain_jobs", WP_MAX_CHAIN_JOBS);
  out->integer(out, "chain_inputs", WP_MAX_CHAIN_INPUTS);
  out->integer(out, "bytecode_bytes", WP_MAX_BYTECODE_BYTES);
  out->integer(out, "kernel_instructions", WP_MAX_INSTRUCTIONS);
  out->integer(out, "kernel_registers", WP_MAX_VARIABLES);
  out->integer(out, "launch_tensors", WP_MAX_LAUNCH_TENSORS);
  out->integer(out, "launch_lanes", WP_MAX_LAUNCH_THREADS);
  out->integer(out, "locate", WP_MAX_LOCATE);
  out->integer(out, "resident_tensors", WP_MAX_RESIDENT);
  out->integer(out, "queued_bytes", WP_MAX_QUEUED_BYTES);
  out->integer(out, "unsent_bytes", WP_MAX_UNSENT_BYTES);
  out->end(out);
}

bool wp_method_info(wp_connection *connection, const wp_request *request, wp_names methods, wp_error *error) {
  if (!wp_map_split(request->params, "info", (wp_names){0}, NULL, error)) return false;
  const wp_server *server = connection->server;
  wp_writer *out = wp_result_begin(connection, request->msgid);
  out->text(out, "version", WP_VERSION);
  out->integer(out, "protocol", WP_PROTOCOL_VERSION);
  write_host(out, &server->config);
  wp_catalog_write(out);
  wp_write_names(out, "methods", methods);
  wp_write_names(out, "job_keys", wp_job_keys);
  wp_write_names(out, "dtypes", WP_NAMES(wp_dtypes));
  wp_write_names(out, "fills", wp_fill_patterns);
  out->integer(out, "tensor_bytes", server->budget.tensor_bytes);
  write_limits(out, server);
  wp_result_end(connection);
  return true;
}

bool wp_method_describe(wp_connection *connection, const wp_request *request, wp_error *error) {
  enum { OP, CHIP, KEY_COUNT };
  static const char *const keys[KEY_COUNT] = {"op", "chip"};
  const msgpack_object *values[KEY_COUNT];
  wp_job job = {0};
  wp_description description;
  if (!wp_map_split(request->params, "describe", WP_NAMES(keys), values, error) ||
      !wp_job_decode_key(values[OP], "op", &job, error) ||
      !wp_job_decode_key(values[CHIP], "chip", &job, error) ||
      !wp_description_for(&job, &description, error)) {
    return false;
  }
  wp_description_write(&description, wp_result_begin(connection, request->msgid));
  wp_result_end(connection);
  return true;
}
