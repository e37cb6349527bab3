#include "clients/cli/session.h"

#include <stdlib.h>
#include <string.h>

#include "clients/cli/view/text.h"

void wp_session_init(wp_session *session) {
  *session = (wp_session){.job = json_object(), .options = json_object(), .files = json_array()};
}

void wp_session_free(wp_session *session) {
  warpool_close(session->client);
  json_decref(session->job);
  json_decref(session->options);
  json_decref(session->files);
  json_decref(session->failure);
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

static json_t *parse_reply(warpool_reply *reply) {
  const char *text = reply ? warpool_reply_json(reply) : NULL;
  return text ? json_loads(text, JSON_ALLOW_NUL, NULL) : NULL;
}

// A refusal is kept whole, since it may hold numbers beside its message.
static void record_call_failure(wp_session *session, const warpool_error *error, warpool_reply *refusal) {
  record(session, error->code, error->message);
  if (error->status == WARPOOL_DISCONNECTED) session->status = WP_EXIT_NO_CONNECTION;
  json_object_update_new(session->failure, parse_reply(refusal));
}

static bool ensure_connected(wp_session *session, warpool_error *error) {
  warpool_options options = {.address = json_string_value(json_object_get(session->options, "server"))};
  if (!session->client) session->client = warpool_connect(&options, error);
  return session->client != NULL;
}

warpool_reply *wp_session_call(wp_session *session, const char *method, const json_t *params,
                               const warpool_tensor *tensors, size_t tensor_count) {
  warpool_error error;
  warpool_reply *reply = NULL;
  char *text = json_dumps(params, JSON_COMPACT);
  warpool_request *request = warpool_request_new(method, text, tensors, tensor_count, &error);
  free(text);
  if (!request || !ensure_connected(session, &error) ||
      warpool_call(session->client, request, &reply, &error) != WARPOOL_OK) {
    record_call_failure(session, &error, reply);
    warpool_reply_free(reply);
    reply = NULL;
  }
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
