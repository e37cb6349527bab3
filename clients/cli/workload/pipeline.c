#include "clients/cli/workload/pipeline.h"

#include <stdlib.h>

#include "clients/cli/view/text.h"

// A call keeps its request until it is answered, so that it could be sent again on a new connection.
typedef struct {
  warpool_request *request;  // NULL in a free slot
  uint32_t id;
  size_t task;
} call;

typedef struct {
  wp_session *session;
  const wp_pipeline *pipeline;
  size_t started;
  call calls[WP_PIPELINE_DEPTH];
} progress;

// Every call that gets no answer ends here.
static bool give_up(wp_session *session, const warpool_error *error) {
  json_decref(session->failure);
  session->failure = json_pack("{ss so}", "code", error->code, "message", wp_json_text(error->message));
  session->status = error->status == WARPOOL_DISCONNECTED ? WP_EXIT_NO_CONNECTION : WP_EXIT_FAILED;
  return false;
}

// Sends the slot's next call: of its own task if `resuming`, or else of the next task that has one.
static bool refill(progress *state, call *slot, bool resuming) {
  const wp_pipeline *pipeline = state->pipeline;
  const char *method = NULL;
  json_t *params = resuming ? pipeline->next(pipeline->context, slot->task, &method) : NULL;
  while (!params && state->started < pipeline->task_count) {
    slot->task = state->started++;
    params = pipeline->next(pipeline->context, slot->task, &method);
  }
  if (!params) return true;
  warpool_error error;
  char *text = json_dumps(params, JSON_COMPACT);
  slot->request = warpool_request_new(method, text, NULL, 0, &error);
  free(text);
  json_decref(params);
  if (slot->request && warpool_send(state->session->client, slot->request, &slot->id, &error) == WARPOOL_OK)
    return true;
  return give_up(state->session, &error);
}

static bool receive(progress *state) {
  warpool_error error;
  warpool_reply *reply = NULL;
  warpool_status status = warpool_receive(state->session->client, WARPOOL_FOREVER, &reply, &error);
  if (!reply) return give_up(state->session, &error);
  uint32_t id = warpool_reply_id(reply);
  json_t *result = wp_session_result(state->session, reply);
  warpool_reply_free(reply);
  bool ok = result != NULL;
  for (call *slot = state->calls; ok && slot < state->calls + state->pipeline->depth; slot++) {
    if (!slot->request || slot->id != id) continue;
    warpool_request_free(slot->request);
    slot->request = NULL;
    ok = state->pipeline->take(state->pipeline->context, slot->task, result, status == WARPOOL_REFUSED) &&
         refill(state, slot, true);
  }
  json_decref(result);
  return ok;
}

bool wp_pipeline_run(wp_session *session, const wp_pipeline *pipeline) {
  if (!session->client) json_decref(wp_session_ask(session, "info", NULL));
  progress state = {.session = session, .pipeline = pipeline};
  bool ok = session->client != NULL;
  for (int i = 0; ok && i < pipeline->depth; i++) ok = refill(&state, &state.calls[i], false);
  while (ok && warpool_in_flight(session->client) > 0) ok = receive(&state);
  if (!ok) {
    warpool_close(session->client);  // abandons the calls in flight
    session->client = NULL;
  }
  for (int i = 0; i < pipeline->depth; i++) warpool_request_free(state.calls[i].request);
  return ok;
}
