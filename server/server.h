// The daemon: what its connections share. All of it belongs to the loop's thread.
#pragma once

#include "emulator/host/isa.h"
#include "protocol/address.h"
#include "server/executor.h"
#include "server/pool.h"

enum { WP_MAX_LISTENERS = 16 };

typedef struct {
  wp_address listen[WP_MAX_LISTENERS];
  int listen_count;
  int serve_fd;  // a connected socket whose closing ends the daemon, or -1
  int threads;
  wp_isa isa;
  int64_t max_taps;
} wp_config;

typedef struct wp_listener wp_listener;

typedef struct {
  wp_config config;
  uv_loop_t loop;
  wp_pool pool;
  wp_executor executor;
  int64_t last_tensor_id;  // daemon-wide, so that one connection's id means nothing to another
  wp_listener *listeners[WP_MAX_LISTENERS];
  LIST_HEAD(, wp_connection) connections;
  uv_signal_t signals[2];
  uv_timer_t trim_timer;
  uv_idle_t stopper;
} wp_server;

// Serves until SIGINT or SIGTERM, or until the connection on serve_fd closes. False if it could not start.
bool wp_server_run(const wp_config *config, wp_error *error);

// Closes everything, on the loop's next turn.
void wp_server_stop(wp_server *server);

// Puts off the moment at which an idle daemon gives its spare memory back.
void wp_server_note_activity(wp_server *server);
