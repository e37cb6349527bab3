#include "server/server.h"

#include <signal.h>

#include "emulator/base/numbers.h"
#include "server/connection.h"
#include "server/listener.h"

enum { TRIM_AFTER_MS = 5000 };

static void on_quiet(uv_timer_t *timer) {
  wp_server *server = timer->loop->data;
  wp_pool_trim(&server->pool);
}

void wp_server_note_activity(wp_server *server) {
  if (server->pool.spare_count > 0) uv_timer_start(&server->trim_timer, on_quiet, TRIM_AFTER_MS, 0);
}

static void close_everything(uv_idle_t *stopper) {
  wp_server *server = stopper->loop->data;
  uv_close((uv_handle_t *)stopper, NULL);
  for (int i = 0; i < server->config.listen_count; i++) wp_listener_close(server->listeners[i]);
  while (!LIST_EMPTY(&server->connections)) wp_connection_close(LIST_FIRST(&server->connections));
  wp_executor_close(&server->executor);
  for (int i = 0; i < WP_COUNT(server->signals); i++) uv_close((uv_handle_t *)&server->signals[i], NULL);
  uv_close((uv_handle_t *)&server->trim_timer, NULL);
}

void wp_server_stop(wp_server *server) {
  if (!uv_is_closing((uv_handle_t *)&server->stopper)) uv_idle_start(&server->stopper, close_everything);
}

static void on_signal(uv_signal_t *handle, int number) {
  (void)number;
  wp_server_stop(handle->loop->data);
}

static int64_t usable_memory(void) {
  uint64_t total = uv_get_total_memory();
  uint64_t allowed = uv_get_constrained_memory();
  return (int64_t)(allowed > 0 && allowed < total ? allowed : total);
}

static int init(wp_server *server) {
  static const int stop_signals[] = {SIGINT, SIGTERM};
  signal(SIGPIPE, SIG_IGN);
  wp_pool_init(&server->pool, usable_memory());
  int status = uv_loop_init(&server->loop);
  server->loop.data = server;
  if (status == 0) status = wp_executor_init(&server->executor, &server->loop, wp_connection_on_work_ended);
  if (status == 0) status = uv_timer_init(&server->loop, &server->trim_timer);
  if (status == 0) status = uv_idle_init(&server->loop, &server->stopper);
  for (int i = 0; i < WP_COUNT(stop_signals) && status == 0; i++) {
    status = uv_signal_init(&server->loop, &server->signals[i]);
    if (status == 0) status = uv_signal_start(&server->signals[i], on_signal, stop_signals[i]);
  }
  return status;
}

static bool open_sockets(wp_server *server, wp_error *error) {
  const wp_config *config = &server->config;
  for (int i = 0; i < config->listen_count; i++) {
    server->listeners[i] = wp_listener_open(server, &config->listen[i], error);
    if (!server->listeners[i]) return false;
  }
  int status = config->serve_fd < 0 ? 0 : wp_connection_adopt(server, config->serve_fd);
  if (status == 0) return true;
  return wp_fail(error, WP_INVALID_ARGUMENT, "cannot serve --serve-fd %d: %s", config->serve_fd,
                 uv_strerror(status));
}

bool wp_server_run(const wp_config *config, wp_error *error) {
  wp_server server = {.config = *config};
  int status = init(&server);
  if (status) return wp_fail(error, WP_OVERLOADED, "cannot start the event loop: %s", uv_strerror(status));
  bool opened = open_sockets(&server, error);
  if (!opened) wp_server_stop(&server);
  uv_run(&server.loop, UV_RUN_DEFAULT);
  uv_loop_close(&server.loop);
  wp_pool_trim(&server.pool);
  return opened;
}
