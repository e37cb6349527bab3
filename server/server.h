// The daemon: what its connections share. All of it belongs to the loop's thread.
#pragma once

#include "server/budget.h"
#include "server/credentials.h"
#include "server/executor.h"
#include "server/recent_plans.h"
#include "server/stats.h"

typedef struct wp_listener wp_listener;

typedef struct {
  wp_config config;
  wp_credentials credentials;
  uv_loop_t loop;
  wp_budget budget;
  wp_executor executor;
  int64_t started_ns;
  int64_t last_id;  // daemon-wide, so that one connection's id means nothing to another
  LIST_HEAD(, wp_listener) listeners;
  LIST_HEAD(, wp_connection) connections;
  int64_t connection_count, refused_count, in_flight_count;
  int64_t full_since_ms;                          // since new connections have had to wait; 0 if they do not
  TAILQ_HEAD(wp_waiting, wp_connection) waiting;  // for memory, longest first
  int64_t waiting_count, refunds_seen;
  bool draining;
  uv_signal_t signals[2];
  uv_timer_t trim_timer, accept_timer, stop_timer;
  uv_prepare_t before_poll;
  wp_stats stats;
  wp_recent_plans recent_plans;
} wp_server;

// Serves until SIGINT or SIGTERM, or until the connection on serve_fd closes. False if it could not start.
bool wp_server_run(const wp_config *config, wp_error *error);

// Closes everything, on the loop's next turn.
void wp_server_stop(wp_server *server);

void wp_server_on_connection_closed(wp_server *server);

static inline int64_t wp_server_now_ms(const wp_server *server) { return (int64_t)uv_now(&server->loop); }
