#include "clients/cli/session.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include <stdarg.h>
#include "clients/c/client.h"
#include "clients/c/failure.h"
#include "clients/c/files/contents.h"
#include "clients/c/files/standard.h"
#include "clients/c/json.h"
#include "clients/c/text.h"
#include "clients/cli/files/output.h"
#include "clients/cli/options/flag.h"

static bool use_constants(void *session, const char *path, wp_error *error) {
  return wp_session_use_file(session, path, WP_READ, "the constants", error);
}

void wp_session_init(wp_session *session) {
  *session = (wp_session){.job = json_object(),
                          .options = json_object(),
                          .files = json_array(),
                          .sources = json_object(),
                          .constants = {.may_read = use_constants, .context = session},
                          .out = stdout};
}

void wp_session_free(wp_session *session) {
  warpool_close(session->client);
  json_decref(session->job);
  json_decref(session->options);
  json_decref(session->files);
  json_decref(session->sources);
  json_decref(session->omissions);
  json_decref(session->constants.maps);
  json_decref(session->failure);
  wp_file_uses_free(&session->uses);
}

bool wp_session_use_file(wp_session *session, const char *path, wp_file_access access, const char *purpose,
                         wp_error *error) {
  if (access == WP_WRITTEN && wp_names_standard_output(path)) session->out = stderr;
  return wp_file_uses_add(&session->uses, path, access, purpose, error);
}

bool wp_session_use_result(wp_session *session, wp_error *error) {
  if (session->out != stdout ||
      wp_file_uses_add(&session->uses, "/dev/stdout", WP_WRITTEN, "the result's", error))
    return true;
  session->out = stderr;
  return false;
}

bool wp_session_check_output(wp_session *session, const char *option) {
  const char *path = wp_session_text(session, option);
  wp_output file;
  wp_error error;
  return !path || wp_outputs_prepare(&file, &path, 1, &error) || wp_session_fail(session, &error);
}

bool wp_session_save_output(wp_session *session, const char *option,
                            void (*print)(FILE *out, const json_t *data), const json_t *data) {
  char *text = NULL;
  size_t bytes = 0;
  wp_error error = {WP_TOO_LARGE, "memory ran out"};
  FILE *stream = open_memstream(&text, &bytes);
  if (!stream) return wp_session_fail_saving(session, &error);
  print(stream, data);
  const bool is_whole = !ferror(stream);
  const bool saved = fclose(stream) == 0 && is_whole &&
                     wp_output_save(wp_session_text(session, option), text, bytes, &error);
  free(text);
  return saved || wp_session_fail_saving(session, &error);
}

void wp_session_add_omissions(const wp_session *session, json_t *result) {
  const char *key;
  json_t *list;
  json_object_foreach(session->omissions, key, list) {
    json_t *whole = json_array();
    json_array_extend(whole, json_object_get(result, key));
    json_array_extend(whole, list);
    json_object_set_new(result, key, whole);
  }
}

static void record(wp_session *session, const char *code, const char *message) {
  json_decref(session->failure);
  session->failure = json_pack("{ss so}", "code", code, "message", wp_json_text(message));
  session->status =
      strcmp(code, wp_code_names[WP_INVALID_ARGUMENT]) == 0 ? WP_EXIT_BAD_INPUT : WP_EXIT_FAILED;
}

bool wp_session_fail(wp_session *session, const wp_error *error) {
  record(session, wp_code_names[error->code], error->message);
  return false;
}

bool wp_session_fail_with(wp_session *session, wp_code code, const char *format, ...) {
  char message[WP_MESSAGE_BYTES];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(message, sizeof message, format, arguments);
  va_end(arguments);
  record(session, wp_code_names[code], message);
  return false;
}

bool wp_session_fail_saving(wp_session *session, const wp_error *error) {
  wp_session_fail(session, error);
  session->status = WP_EXIT_FAILED;
  return false;
}

void wp_session_reword_failure(wp_session *session, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  json_object_set_new(session->failure, "message", json_vsprintf(format, arguments));
  va_end(arguments);
}

static json_t *parse_reply(const warpool_reply *reply) { return reply ? wp_json_of(&reply->body) : NULL; }

bool wp_session_fail_call(wp_session *session, const warpool_error *error) {
  record(session, error->code, error->message);
  if (error->status == WARPOOL_DISCONNECTED) session->status = WP_EXIT_NO_CONNECTION;
  if (error->status == WARPOOL_COMPILE_ERROR) session->status = WP_EXIT_BAD_INPUT;
  return false;
}

bool wp_session_fail_compiling(wp_session *session, const warpool_error *error, const char *diagnostics) {
  wp_session_fail_call(session, error);
  if (diagnostics) json_object_set_new(session->failure, "message", wp_json_lines(diagnostics));
  return false;
}

static bool read_timeout(const wp_session *session, const char *name, int *ms, warpool_error *error) {
  const json_t *given = wp_session_option(session, name);
  json_int_t value = json_integer_value(given);
  *ms = (int)value;
  if (!given || (value >= 1 && value <= INT_MAX)) return true;
  wp_client_fail(error, WARPOOL_INVALID, "--%s is %lld; it must be 1 to %d", wp_flag_spell(name).text, value,
                 INT_MAX);
  return false;
}

// The library opens this file for each connection.
static bool keep_file(wp_session *session, const char *name, warpool_error *error) {
  const char *path = wp_session_text(session, name);
  char copy[WP_COPY_PATH_BYTES] = "";
  wp_error cause;
  if (path && !wp_contents_keep(path, copy, &cause)) {
    wp_client_fail(error, WARPOOL_INVALID, "--%s %.200s: %s", wp_flag_spell(name).text, path, cause.message);
    return false;
  }
  if (*copy) json_object_set_new(session->options, name, json_string(copy));
  return true;
}

void wp_session_forget_failure(wp_session *session) {
  json_decref(session->failure);
  session->failure = NULL;
  session->status = WP_EXIT_OK;
}

bool wp_session_connect(wp_session *session, warpool_error *error) {
  if (session->client) return true;
  if (!keep_file(session, "token_file", error) || !keep_file(session, "ca_file", error)) return false;
  // A command moves its tensors once, and a segment pays only when it is used again.
  warpool_options options = {.address = wp_session_text(session, "server"),
                             .token_file = wp_session_text(session, "token_file"),
                             .ca_file = wp_session_text(session, "ca_file"),
                             .shared_bytes = -1};
  if (read_timeout(session, "connect_timeout_ms", &options.connect_timeout_ms, error) &&
      read_timeout(session, "reply_timeout_ms", &options.reply_timeout_ms, error)) {
    session->client = warpool_connect(&options, error);
  }
  if (session->client) wp_transport_lend_pages(&session->client->exchange.transport);
  return session->client != NULL;
}

bool wp_session_names_daemon(const wp_session *session) {
  return wp_option_or_variable(wp_session_text(session, "server"), "WARPOOL_SERVER") != NULL;
}

void wp_session_start_daemon(wp_session *session) {
  warpool_error ignored;
  if (!wp_session_names_daemon(session)) wp_session_connect(session, &ignored);
}

bool wp_session_use_sources(wp_session *session, const warpool_kernel *kernel, wp_error *error) {
  for (const char *const *file = warpool_kernel_describe(kernel)->files; *file; file++) {
    if (json_object_get(session->sources, *file)) continue;
    json_object_set_new_nocheck(session->sources, *file, json_null());
    if (!wp_session_use_file(session, *file, WP_READ, "the source", error)) return false;
  }
  return true;
}

warpool_kernel *wp_session_compile(wp_session *session, const json_t *job, const json_t *plan) {
  char *diagnostics = NULL;
  warpool_error error;
  warpool_kernel *kernel =
      wp_kernel_cache_compile(&session->client->kernels, json_string_value(json_object_get(job, "source")),
                              plan, NULL, &diagnostics, &error);
  if (!kernel) wp_session_fail_compiling(session, &error, diagnostics);
  free(diagnostics);
  wp_error clash;
  if (!kernel || wp_session_use_sources(session, kernel, &clash)) return kernel;
  wp_session_fail(session, &clash);
  warpool_kernel_free(kernel);
  return NULL;
}

// Frees the reply, which may hold numbers beside its message, or more of that than `error` does.
static bool fail_with_reply(wp_session *session, const warpool_error *error, warpool_reply **reply) {
  wp_session_fail_call(session, error);
  json_object_update_new(session->failure, parse_reply(*reply));
  warpool_reply_free(*reply);
  *reply = NULL;
  return false;
}

static bool compile_request(wp_session *session, warpool_request *request) {
  warpool_error error;
  warpool_reply *refusal = NULL;
  if (!wp_session_connect(session, &error) ||
      warpool_request_compile(session->client, request, NULL, &refusal, &error) != WARPOOL_OK)
    return fail_with_reply(session, &error, &refusal);
  const warpool_kernel *kernel = warpool_request_kernel(request, 0);
  wp_error clash;
  return !kernel || wp_session_use_sources(session, kernel, &clash) || wp_session_fail(session, &clash);
}

warpool_reply *wp_session_call_kernel(wp_session *session, const warpool_kernel *kernel, const char *method,
                                      const json_t *params, const warpool_tensor *tensors,
                                      size_t tensor_count) {
  warpool_error error;
  warpool_reply *reply = NULL;
  char *text = json_dumps(params, JSON_COMPACT);
  warpool_request *request = warpool_kernel_request(kernel, method, text, tensors, tensor_count, &error);
  free(text);
  if (!request || (compile_request(session, request) &&
                   warpool_call(session->client, request, &reply, &error) != WARPOOL_OK))
    fail_with_reply(session, &error, &reply);
  warpool_request_free(request);
  return reply;
}

warpool_reply *wp_session_call(wp_session *session, const char *method, const json_t *params,
                               const warpool_tensor *tensors, size_t tensor_count) {
  return wp_session_call_kernel(session, NULL, method, params, tensors, tensor_count);
}

warpool_reply *wp_session_check(wp_session *session, const warpool_tiling *tiling,
                                const warpool_tensor *tensors, size_t tensor_count) {
  warpool_error error;
  warpool_reply *reply = NULL;
  char *text = json_dumps(session->job, JSON_COMPACT);
  warpool_request *request = warpool_request_new("check", text, tensors, tensor_count, &error);
  free(text);
  if (!request || !wp_session_connect(session, &error) ||
      warpool_check(session->client, request, tiling, &reply, &error) != WARPOOL_OK)
    fail_with_reply(session, &error, &reply);
  warpool_request_free(request);
  return reply;
}

json_t *wp_session_result(wp_session *session, warpool_reply *reply) {
  json_t *result = parse_reply(reply);
  if (reply && !result) record(session, "bad_reply", "the daemon's result is not a map that can be shown");
  return result;
}

json_t *wp_session_ask(wp_session *session, const char *method, const json_t *params) {
  warpool_reply *reply = wp_session_call(session, method, params, NULL, 0);
  json_t *result = wp_session_result(session, reply);
  warpool_reply_free(reply);
  return result;
}
