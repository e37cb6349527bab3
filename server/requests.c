#include "server/requests.h"

#include "protocol/rpc.h"
#include "server/log.h"

enum {
  LOOP_COST = 50 * 1000,         // about 20 microseconds, which is less than waking the executor takes
  QUIET_LOOP_COST = 600 * 1000,  // if nothing else waits: about a round trip through the team
  LOOP_SLICE_NS = 200 * 1000,    // work that proves slower than its cost moves to the executor after this
  WORK_BYTES = 16 << 10,         // a request's own state and its plan
  NS_PER_MS = 1000 * 1000,
};

static int threads_for(const wp_connection *connection, const wp_work *work) {
  return work->cost <= LOOP_COST ? 1 : (int)connection->server->config.threads;
}

// A connection's work runs one at a time, so its scratch is charged once.
static int64_t more_scratch(const wp_connection *connection, const wp_work *work) {
  int64_t scratch = wp_add_sat(work->scratch_bytes, threads_for(connection, work) * wp_thread_bytes());
  return wp_max(scratch - connection->scratch_bytes, 0);
}

// Its reply's room is taken from the start, since nothing can refuse the reply later.
static int64_t queued_bytes(const wp_work *work) {
  return WORK_BYTES + work->state_bytes + work->reply_bytes;
}

bool wp_requests_admit(wp_connection *connection, const wp_work *work, int64_t bytes, wp_error *error) {
  const wp_config *config = &connection->server->config;
  bytes = wp_add_sat(wp_add_sat(bytes, queued_bytes(work)), more_scratch(connection, work));
  if (!wp_account_fits(&connection->account, bytes, "the request", error)) {
    // What it already holds can never be freed while it runs.
    if (wp_add_sat(bytes, work->held_bytes + WP_CONNECTION_BYTES) > connection->server->budget.share)
      error->code = WP_TOO_LARGE;
    return false;
  }
  return connection->in_flight_count < config->max_in_flight ||
         wp_fail(error, WP_OVERLOADED, "this connection has %ld requests in flight, which is the limit",
                 config->max_in_flight);
}

void wp_requests_fail(wp_connection *connection, uint32_t msgid, const wp_error *error, int64_t waited_ns) {
  wp_histogram_add(&connection->server->stats.errors[error->code], waited_ns);
  wp_log(WP_LOG_DEBUG, "%s request %u failed: %s", connection->peer.text, msgid, wp_code_names[error->code]);
  wp_reply_error(&connection->outbox.replies, msgid, error);
}

// A cancel that was acknowledged wins over a result, so no tensor is left that the client never hears of.
static void answer(wp_work *work) {
  wp_connection *connection = work->connection;
  wp_code reason = atomic_load(&work->stop_reason);
  if (reason == WP_CANCELLED || (reason != WP_OK && work->next_step < work->step_count))
    wp_work_explain_stop(work, reason);
  if (!connection->closing) {
    bool replied = work->error.code == WP_OK && work->reply(work, &work->error);
    int64_t waited_ns = wp_now_ns() - work->submitted_ns;
    if (!replied) wp_requests_fail(connection, work->msgid, &work->error, waited_ns);
    if (replied && work->strategy) wp_stats_add_run(&connection->server->stats, work->strategy, waited_ns);
  }
  wp_work_destroy(work);
}

static int64_t ms_left(const wp_work *work, int64_t now_ns) {
  return work->deadline_ms - (now_ns - work->submitted_ns) / NS_PER_MS;
}

void wp_requests_submit(wp_connection *connection, uint32_t msgid, wp_work *work) {
  wp_server *server = connection->server;
  work->connection = connection;
  work->msgid = msgid;
  work->threads = threads_for(connection, work);
  work->submitted_ns = wp_now_ns();
  if (!work->deadline_ms) work->deadline_ms = server->config.deadline_ms;
  if (work->cost <= (server->in_flight_count ? LOOP_COST : QUIET_LOOP_COST) &&
      wp_work_advance(work, 1, LOOP_SLICE_NS)) {
    answer(work);
    return;
  }
  // Work that has to queue starts over, rather than wait with its scratch in hand.
  if (connection->in_flight_count > 0) wp_work_restart_step(work);
  int64_t scratch = more_scratch(connection, work);
  if (!wp_executor_submit(&server->executor, &connection->backlog, work, &work->error)) {
    answer(work);
    return;
  }
  wp_account_charge(&connection->account, queued_bytes(work) + scratch);
  LIST_INSERT_HEAD(&connection->in_flight, work, in_connection);
  connection->scratch_bytes += scratch;
  connection->in_flight_count++;
  connection->in_flight_bytes += work->bytes;
  server->in_flight_count++;
  wp_connection_wake_at(connection, wp_server_now_ms(server) + work->deadline_ms);
}

void wp_requests_finish(wp_work *work) {
  wp_connection *connection = work->connection;
  LIST_REMOVE(work, in_connection);
  connection->server->in_flight_count--;
  connection->in_flight_bytes -= work->bytes;
  connection->in_flight_count--;
  int64_t scratch = connection->in_flight_count == 0 ? connection->scratch_bytes : 0;
  connection->scratch_bytes -= scratch;
  wp_account_charge(&connection->account, -queued_bytes(work) - scratch);
  answer(work);
}

// Work that is only queued ends now, and running work within its slice.
static void stop(wp_work *work, wp_code reason) {
  wp_connection *connection = work->connection;
  if (reason == WP_CANCELLED || atomic_load(&work->stop_reason) == WP_OK)
    atomic_store(&work->stop_reason, reason);
  if (wp_executor_withdraw(&connection->server->executor, &connection->backlog, work))
    wp_requests_finish(work);
}

bool wp_requests_cancel(wp_connection *connection, int64_t msgid) {
  bool found = false;
  for (wp_work *work = LIST_FIRST(&connection->in_flight), *next = NULL; work; work = next) {
    next = LIST_NEXT(work, in_connection);
    if (work->msgid != msgid) continue;
    found = true;
    stop(work, WP_CANCELLED);
  }
  return found;
}

void wp_requests_expire(wp_connection *connection) {
  int64_t now_ns = wp_now_ns();
  for (wp_work *work = LIST_FIRST(&connection->in_flight), *next = NULL; work; work = next) {
    next = LIST_NEXT(work, in_connection);
    if (ms_left(work, now_ns) > 0) {
      wp_connection_wake_at(connection, wp_connection_now_ms(connection) + ms_left(work, now_ns));
    } else {
      stop(work, WP_DEADLINE_EXCEEDED);
    }
  }
}

void wp_requests_stop(wp_connection *connection, wp_code reason) {
  for (wp_work *work = LIST_FIRST(&connection->in_flight), *next = NULL; work; work = next) {
    next = LIST_NEXT(work, in_connection);
    stop(work, reason);
  }
}
