// What the daemon's connections share. All of it belongs to the loop's thread.
#pragma once

#include "server/budget.h"
#include "server/credentials.h"
#include "server/executor.h"
#include "server/recent_plans.h"
#include "server/stats.h"

typedef struct {
  wp_config config;
  wp_credentials credentials;
  uv_loop_t loop;
  wp_budget budget;
  wp_executor executor;
  int64_t started_ns;
  int64_t last_id;  // daemon-wide, so that one connection's id means nothing to another
  LIST_HEAD(, wp_connection) connections;
  int64_t connection_count, refused_count, in_flight_count;
  TAILQ_HEAD(, wp_connection) waiting;  // for memory, longest first
  int64_t waiting_count;
  bool draining;
  void (*on_closed)(const wp_connection *connection);  // once it has left `connections`
  wp_stats stats;
  wp_recent_plans recent_plans;
} wp_server;

static inline int64_t wp_server_now_ms(const wp_server *server) { return (int64_t)uv_now(&server->loop); }
