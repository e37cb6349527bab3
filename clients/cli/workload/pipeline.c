#include "clients/cli/workload/pipeline.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>

#include "clients/c/kernel.h"
#include "clients/c/request.h"
#include "clients/cli/workload/interruption.h"
#include "emulator/base/numbers.h"
#include "emulator/base/task.h"

enum {
  MAX_RESUBMISSIONS = 3,  // of one call, since it may be what ends the daemons
  MAX_CONNECTS = 6,       // after one loss: 1.6 s in all
  MAX_BACK_OFFS = 9,      // of one call: 13 to 26 s in all
  FIRST_PAUSE_MS = 25,
};

// A call keeps its request until it is answered, so that it can be sent again.
typedef struct {
  warpool_request *request;  // NULL in a free slot
  size_t task;
  bool sent;
  bool crowded;      // others were in flight when it was sent
  bool needs_quiet;  // it is to be in flight alone
  uint32_t id;
  int64_t due_ms;  // while it is not sent
  int resubmissions, back_offs;
} call;

typedef struct {
  wp_session *session;
  const wp_pipeline *pipeline;
  size_t started;
  int open_calls;
  call calls[WP_PIPELINE_DEPTH];
} pipeline_state;

static int64_t now_us(void) { return wp_now_ns() / 1000; }

bool wp_refusal_ends_work(wp_session *session, json_t *refusal) {
  static const wp_code codes[] = {WP_OVERLOADED, WP_CANCELLED, WP_SHUTTING_DOWN, WP_UNAUTHENTICATED};
  for (int i = 0; i < WP_COUNT(codes); i++) {
    if (strcmp(wp_text_at(refusal, "code"), wp_code_names[codes[i]]) != 0) continue;
    session->failure = json_incref(refusal);
    session->status = WP_EXIT_FAILED;
    return true;
  }
  return false;
}

static bool add_kernels(const pipeline_state *state, const call *slot) {
  const wp_pipeline *pipeline = state->pipeline;
  size_t count = wp_params_job_count(slot->request->params);
  warpool_kernel **kernels = (warpool_kernel **)calloc(count, sizeof(warpool_kernel *));
  for (size_t i = 0; kernels && i < count; i++)
    kernels[i] = wp_kernel_retain(pipeline->kernel_of_job(pipeline->context, slot->task, i));
  wp_error error = {WP_TOO_LARGE, "no memory for a request"};
  return (kernels && wp_request_take_kernels(slot->request, kernels, &error)) ||
         wp_session_fail(state->session, &error);
}

// Makes the slot's next call: of its own task if `resuming`, or else of the next task that has one.
static bool refill(pipeline_state *state, call *slot, bool resuming) {
  const wp_pipeline *pipeline = state->pipeline;
  const char *method = NULL;
  json_t *params = resuming ? pipeline->next(pipeline->context, slot->task, &method) : NULL;
  while (!params && state->started < pipeline->task_count) {
    slot->task = state->started++;
    params = pipeline->next(pipeline->context, slot->task, &method);
  }
  if (!params) return true;
  const warpool_kernel *kernel = pipeline->kernel ? pipeline->kernel(pipeline->context, slot->task) : NULL;
  if (json_object_get(params, "source")) json_object_set_new(params, "source", json_true());
  warpool_error error;
  char *text = json_dumps(params, JSON_COMPACT);
  *slot = (call){warpool_kernel_request(kernel, method, text, NULL, 0, &error), slot->task};
  free(text);
  json_decref(params);
  state->open_calls++;
  if (!slot->request) return wp_session_fail_call(state->session, &error);
  return !pipeline->kernel_of_job || add_kernels(state, slot);
}

static void disconnect(wp_session *session) {
  wp_interruption_wakes(-1);
  warpool_close(session->client);  // abandons the calls in flight
  session->client = NULL;
}

static bool interrupted(wp_session *session) {
  return wp_session_fail_with(session, WP_CANCELLED, "interrupted");
}

// No reply can come from the old connection once it is closed, so none is taken twice.
static bool reconnect(pipeline_state *state, warpool_error *error) {
  wp_session *session = state->session;
  disconnect(session);
  if (wp_is_interrupted()) return interrupted(session);
  int resubmissions = 0;
  for (call *slot = state->calls; slot < state->calls + state->pipeline->depth; slot++) {
    if (!slot->sent) continue;
    slot->resubmissions++;
    resubmissions = (int)wp_max(resubmissions, slot->resubmissions);
    slot->sent = false;
  }
  error->status = WARPOOL_DISCONNECTED;
  for (int attempt = 0; resubmissions <= MAX_RESUBMISSIONS && attempt < MAX_CONNECTS; attempt++) {
    poll(NULL, 0, FIRST_PAUSE_MS << attempt);
    if (wp_session_connect(session, NULL)) return true;
  }
  return wp_session_fail_call(session, error);
}

// Returns how long it is until another is due. A failure to send shows when its reply is awaited.
static int send_due(pipeline_state *state) {
  call *first = state->calls;
  call *end = first + state->pipeline->depth;
  int in_flight = 0;
  call *loner = NULL;
  for (call *slot = first; slot < end; slot++) {
    in_flight += slot->sent;
    if (slot->request && slot->needs_quiet && (!loner || slot->task < loner->task)) loner = slot;
  }
  if (loner && in_flight > 0) return WARPOOL_FOREVER;
  int64_t now_ms = now_us() / 1000;
  int64_t wait_ms = INT64_MAX;
  for (call *slot = first; slot < end; slot++) {
    if (!slot->request || slot->sent || (loner && slot != loner)) continue;
    if (slot->due_ms <= now_ms) {
      slot->sent = warpool_enqueue(state->session->client, slot->request, &slot->id, NULL) == WARPOOL_OK;
      slot->crowded = in_flight > 0;
      in_flight++;
    }
    if (!slot->sent) wait_ms = wp_min(wait_ms, wp_max(slot->due_ms - now_ms, 0));
  }
  warpool_flush(state->session->client);
  return wait_ms == INT64_MAX ? WARPOOL_FOREVER : (int)wait_ms;
}

// The clock's last digits spread out clients that were refused together.
static void back_off(call *slot) {
  int64_t pause_ms = (int64_t)FIRST_PAUSE_MS << slot->back_offs++;
  int64_t now = now_us();
  slot->due_ms = now / 1000 + pause_ms + now % pause_ms;
}

// A deadline counts the time that a call waits behind others.
static bool try_again(call *slot, const char *code) {
  bool overloaded = strcmp(code, wp_code_names[WP_OVERLOADED]) == 0;
  bool late = strcmp(code, wp_code_names[WP_DEADLINE_EXCEEDED]) == 0;
  slot->needs_quiet = overloaded || late;
  if (slot->needs_quiet && slot->crowded) return true;
  if (!overloaded || slot->back_offs == MAX_BACK_OFFS) return false;
  back_off(slot);
  return true;
}

static bool settle(pipeline_state *state, call *slot, json_t *result, bool refused) {
  slot->sent = false;
  if (refused && try_again(slot, wp_text_at(result, "code"))) return true;
  warpool_request_free(slot->request);
  slot->request = NULL;
  state->open_calls--;
  return state->pipeline->take(state->pipeline->context, slot->task, result, refused) &&
         refill(state, slot, !state->pipeline->one_call_each);
}

static call *find_call(pipeline_state *state, uint32_t id) {
  for (call *slot = state->calls; slot < state->calls + state->pipeline->depth; slot++) {
    if (slot->sent && slot->id == id) return slot;
  }
  return NULL;
}

static bool advance(pipeline_state *state) {
  warpool_client *client = state->session->client;
  wp_interruption_wakes(warpool_descriptor(client));
  if (wp_is_interrupted()) return interrupted(state->session);
  int wait_ms = send_due(state);
  warpool_error error;
  warpool_reply *reply = NULL;
  warpool_status status = warpool_receive(client, wait_ms, &reply, &error);
  if (status == WARPOOL_INVALID) poll(NULL, 0, wait_ms);  // every call is backing off
  if (status == WARPOOL_DISCONNECTED ||
      (status == WARPOOL_REFUSED && strcmp(error.code, wp_code_names[WP_SHUTTING_DOWN]) == 0)) {
    warpool_reply_free(reply);
    return reconnect(state, &error);
  }
  if (!reply) return true;
  call *slot = find_call(state, warpool_reply_id(reply));
  if (slot && status == WARPOOL_REFUSED)
    warpool_reply_add_source(reply, warpool_request_kernel(slot->request, 0));
  json_t *result = wp_session_result(state->session, reply);
  warpool_reply_free(reply);
  bool ok = result && (!slot || settle(state, slot, result, status == WARPOOL_REFUSED));
  json_decref(result);
  return ok;
}

bool wp_pipeline_run(wp_session *session, const wp_pipeline *pipeline) {
  pipeline_state state = {.session = session, .pipeline = pipeline};
  warpool_error error;
  bool ok = wp_session_connect(session, &error) || wp_session_fail_call(session, &error);
  for (int i = 0; ok && i < pipeline->depth; i++) ok = refill(&state, &state.calls[i], false);
  while (ok && state.open_calls > 0) ok = advance(&state);
  wp_interruption_wakes(-1);
  if (!ok) disconnect(session);
  for (int i = 0; i < pipeline->depth; i++) warpool_request_free(state.calls[i].request);
  return ok;
}
