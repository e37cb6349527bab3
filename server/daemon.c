#include "server/daemon.h"

#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "server/listener.h"
#include "server/log.h"
#include "server/pump.h"
#include "server/requests.h"

enum { TRIM_AFTER_MS = 5000, SPARE_DESCRIPTORS = 64 + 2 * WP_REFUSED_CONNECTIONS };

static const int stop_signals[] = {SIGINT, SIGTERM};

// The loop's `data`.
typedef struct {
  wp_server server;
  wp_listeners listeners;
  int64_t refunds_seen;
  uv_signal_t signals[WP_COUNT(stop_signals)];
  uv_timer_t trim_timer, stop_timer;
  uv_prepare_t before_poll;
} daemon_state;

static void on_quiet(uv_timer_t *timer) {
  daemon_state *self = timer->loop->data;
  wp_budget_trim(&self->server.budget);
  malloc_trim(0);  // what closed connections held
}

// Memory that came back goes to the connections that have waited longest.
static void before_poll(uv_prepare_t *handle) {
  daemon_state *self = handle->loop->data;
  if (self->refunds_seen == self->server.budget.refunds) return;
  self->refunds_seen = self->server.budget.refunds;
  uv_timer_start(&self->trim_timer, on_quiet, TRIM_AFTER_MS, 0);
  wp_connection *connection = NULL;
  TAILQ_FOREACH(connection, &self->server.waiting, in_waiting) { wp_pump_wake(connection); }
}

static void close_everything(uv_timer_t *timer) {
  daemon_state *self = timer->loop->data;
  wp_server *server = &self->server;
  server->draining = true;
  wp_listeners_close(&self->listeners);
  wp_connection *connection = NULL;
  LIST_FOREACH(connection, &server->connections, in_server) {
    wp_requests_stop(connection, WP_SHUTTING_DOWN);
  }
  wp_executor_close(&server->executor);
  uv_close((uv_handle_t *)&self->stop_timer, NULL);
  uv_close((uv_handle_t *)&self->trim_timer, NULL);
  uv_close((uv_handle_t *)&self->before_poll, NULL);
  for (int i = 0; i < WP_COUNT(stop_signals); i++) uv_close((uv_handle_t *)&self->signals[i], NULL);
  while (!LIST_EMPTY(&server->connections)) wp_pump_close(LIST_FIRST(&server->connections));
}

static void stop_after(daemon_state *self, int64_t delay_ms) {
  if (!uv_is_closing((uv_handle_t *)&self->stop_timer))
    uv_timer_start(&self->stop_timer, close_everything, (uint64_t)delay_ms, 0);
}

static void on_connection_closed(const wp_connection *connection) {
  const wp_server *server = connection->server;
  daemon_state *self = server->loop.data;
  if (connection->stops_server || (server->draining && LIST_EMPTY(&server->connections))) {
    stop_after(self, 0);
  } else {
    wp_listeners_resume(&self->listeners);
  }
}

static void on_signal(uv_signal_t *handle, int number) {
  daemon_state *self = handle->loop->data;
  wp_server *server = &self->server;
  wp_log(WP_LOG_INFO, "signal %d: %s with %ld requests in flight", number,
         server->draining ? "stopping" : "draining", server->in_flight_count);
  if (server->draining || LIST_EMPTY(&server->connections)) {
    stop_after(self, 0);
    return;
  }
  server->draining = true;
  wp_listeners_close(&self->listeners);
  stop_after(self, server->config.drain_ms);
  wp_connection *connection = NULL;
  LIST_FOREACH(connection, &server->connections, in_server) { wp_pump_wake(connection); }
}

// A connection has its socket, and at times a segment on its way out.
static void fit_descriptors(wp_config *config) {
  struct rlimit files;
  if (getrlimit(RLIMIT_NOFILE, &files) != 0) return;
  files.rlim_cur = files.rlim_max;
  if (setrlimit(RLIMIT_NOFILE, &files) != 0) getrlimit(RLIMIT_NOFILE, &files);
  int64_t room = (int64_t)(files.rlim_cur < INT32_MAX ? files.rlim_cur : INT32_MAX) - SPARE_DESCRIPTORS;
  config->max_connections = wp_clamp(room, 1, config->max_connections);
}

static void init_server(wp_server *server, const wp_config *config) {
  server->config = *config;
  fit_descriptors(&server->config);
  // Where other clients may come, no connection can take the last quarter.
  int64_t bytes = config->memory_bytes;
  wp_budget_init(&server->budget, bytes, config->listen_count > 0 ? bytes - bytes / 4 : bytes);
  TAILQ_INIT(&server->waiting);
  server->started_ns = wp_now_ns();
  server->on_closed = on_connection_closed;
}

// Returns 0 or a libuv error. Making a timer or a prepare handle cannot fail.
static int init_loop(daemon_state *self) {
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);  // `ulimit -f` covers segments and the log
  uv_loop_t *loop = &self->server.loop;
  int status = uv_loop_init(loop);
  if (status != 0) return status;
  loop->data = self;
  wp_listeners_init(&self->listeners, &self->server);
  uv_timer_init(loop, &self->trim_timer);
  uv_timer_init(loop, &self->stop_timer);
  uv_prepare_init(loop, &self->before_poll);
  uv_prepare_start(&self->before_poll, before_poll);
  status = wp_executor_init(&self->server.executor, loop, wp_pump_on_work_ended);
  for (int i = 0; i < WP_COUNT(stop_signals) && status == 0; i++) {
    status = uv_signal_init(loop, &self->signals[i]);
    if (status == 0) status = uv_signal_start(&self->signals[i], on_signal, stop_signals[i]);
  }
  return status;
}

static bool open_sockets(daemon_state *self, wp_error *error) {
  wp_server *server = &self->server;
  const wp_config *config = &server->config;
  if (!wp_credentials_load(&server->credentials, config, error)) return false;
  for (int i = 0; i < config->listen_count; i++) {
    if (!wp_listeners_add(&self->listeners, &config->listen[i], error)) return false;
  }
  if (config->serve_fd < 0) return true;
  wp_connection *connection = wp_pump_open(server, config->serve_fd, WP_UNIX, "the parent");
  if (!connection) return wp_fail(error, WP_INVALID_ARGUMENT, "cannot serve --serve-fd %d", config->serve_fd);
  connection->stops_server = true;
  return true;
}

static bool run_loop(daemon_state *self, wp_error *error) {
  int status = init_loop(self);
  if (status != 0)
    return wp_fail(error, WP_OVERLOADED, "cannot start the event loop: %s", uv_strerror(status));
  bool opened = open_sockets(self, error);
  if (!opened) stop_after(self, 0);
  uv_run(&self->server.loop, UV_RUN_DEFAULT);
  uv_loop_close(&self->server.loop);
  if (opened) wp_log(WP_LOG_INFO, "stopped after %ld requests", self->server.stats.requests);
  return opened;
}

bool wp_daemon_run(const wp_config *config, wp_error *error) {
  daemon_state *self = calloc(1, sizeof *self);
  if (!self) return wp_fail_for_memory(error);
  wp_server *server = &self->server;
  init_server(server, config);
  bool started = run_loop(self, error);
  wp_budget_trim(&server->budget);
  wp_recent_plans_clear(&server->recent_plans);
  wp_credentials_release(&server->credentials);
  free(self);
  return started;
}
