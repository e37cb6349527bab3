#include "server/server.h"

#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "server/connection.h"
#include "server/listener.h"

enum { TRIM_AFTER_MS = 5000, SPARE_DESCRIPTORS = 64 + 2 * WP_REFUSED_CONNECTIONS };

static void on_quiet(uv_timer_t *timer) {
  wp_server *server = timer->loop->data;
  wp_budget_trim(&server->budget);
  malloc_trim(0);  // what closed connections held
}

// Memory that came back goes to the connections that have waited longest.
static void before_poll(uv_prepare_t *handle) {
  wp_server *server = handle->loop->data;
  if (server->refunds_seen == server->budget.refunds) return;
  server->refunds_seen = server->budget.refunds;
  uv_timer_start(&server->trim_timer, on_quiet, TRIM_AFTER_MS, 0);
  wp_connection *connection = NULL;
  TAILQ_FOREACH(connection, &server->waiting, in_waiting) { wp_connection_wake(connection); }
}

static void close_everything(uv_timer_t *timer) {
  wp_server *server = timer->loop->data;
  server->draining = true;
  wp_listeners_close(server);
  wp_connection *connection = NULL;
  LIST_FOREACH(connection, &server->connections, in_server) {
    wp_requests_stop(connection, WP_SHUTTING_DOWN);
  }
  wp_executor_close(&server->executor);
  uv_handle_t *handles[] = {(uv_handle_t *)&server->stop_timer,   (uv_handle_t *)&server->trim_timer,
                            (uv_handle_t *)&server->accept_timer, (uv_handle_t *)&server->before_poll,
                            (uv_handle_t *)&server->signals[0],   (uv_handle_t *)&server->signals[1]};
  for (int i = 0; i < WP_COUNT(handles); i++) uv_close(handles[i], NULL);
  while (!LIST_EMPTY(&server->connections)) wp_connection_close(LIST_FIRST(&server->connections));
}

void wp_server_stop(wp_server *server) {
  if (!uv_is_closing((uv_handle_t *)&server->stop_timer))
    uv_timer_start(&server->stop_timer, close_everything, 0, 0);
}

void wp_server_on_connection_closed(wp_server *server) {
  if (!server->draining) wp_listeners_resume(server);
  if (server->draining && LIST_EMPTY(&server->connections)) wp_server_stop(server);
}

static void on_signal(uv_signal_t *handle, int number) {
  wp_server *server = handle->loop->data;
  wp_log(WP_LOG_INFO, "signal %d: %s with %ld requests in flight", number,
         server->draining ? "stopping" : "draining", server->in_flight_count);
  if (server->draining || LIST_EMPTY(&server->connections)) {
    wp_server_stop(server);
    return;
  }
  server->draining = true;
  wp_listeners_close(server);
  uv_timer_start(&server->stop_timer, close_everything, (uint64_t)server->config.drain_ms, 0);
  wp_connection *connection = NULL;
  LIST_FOREACH(connection, &server->connections, in_server) { wp_connection_wake(connection); }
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

static int init(wp_server *server) {
  static const int stop_signals[] = {SIGINT, SIGTERM};
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);  // `ulimit -f` covers segments and the log
  fit_descriptors(&server->config);
  int64_t budget = server->config.memory_bytes;
  wp_budget_init(&server->budget, budget, server->config.listen_count > 0 ? budget - budget / 4 : budget);
  TAILQ_INIT(&server->waiting);
  server->started_ns = wp_now_ns();
  int status = uv_loop_init(&server->loop);
  server->loop.data = server;
  if (status == 0) status = wp_executor_init(&server->executor, &server->loop, wp_requests_on_work_ended);
  uv_timer_t *timers[] = {&server->trim_timer, &server->accept_timer, &server->stop_timer};
  for (int i = 0; i < WP_COUNT(timers) && status == 0; i++) status = uv_timer_init(&server->loop, timers[i]);
  if (status == 0) status = uv_prepare_init(&server->loop, &server->before_poll);
  if (status == 0) status = uv_prepare_start(&server->before_poll, before_poll);
  for (int i = 0; i < WP_COUNT(stop_signals) && status == 0; i++) {
    status = uv_signal_init(&server->loop, &server->signals[i]);
    if (status == 0) status = uv_signal_start(&server->signals[i], on_signal, stop_signals[i]);
  }
  return status;
}

static bool open_sockets(wp_server *server, wp_error *error) {
  const wp_config *config = &server->config;
  if (!wp_credentials_load(&server->credentials, config, error)) return false;
  for (int i = 0; i < config->listen_count; i++) {
    if (!wp_listen(server, &config->listen[i], error)) return false;
  }
  if (config->serve_fd < 0) return true;
  wp_connection *connection = wp_connection_open(server, config->serve_fd, WP_UNIX, "the parent");
  if (!connection) return wp_fail(error, WP_INVALID_ARGUMENT, "cannot serve --serve-fd %d", config->serve_fd);
  connection->stops_server = true;
  return true;
}

bool wp_server_run(const wp_config *config, wp_error *error) {
  wp_server *server = calloc(1, sizeof *server);
  if (!server) return wp_fail(error, WP_OVERLOADED, "memory ran out");
  server->config = *config;
  int status = init(server);
  bool opened = status == 0
                    ? open_sockets(server, error)
                    : wp_fail(error, WP_OVERLOADED, "cannot start the event loop: %s", uv_strerror(status));
  if (status == 0) {
    if (!opened) wp_server_stop(server);
    uv_run(&server->loop, UV_RUN_DEFAULT);
    uv_loop_close(&server->loop);
  }
  if (opened) wp_log(WP_LOG_INFO, "stopped after %ld requests", server->stats.requests);
  wp_budget_trim(&server->budget);
  wp_recent_plans_clear(&server->recent_plans);
  wp_credentials_release(&server->credentials);
  free(server);
  return opened;
}
