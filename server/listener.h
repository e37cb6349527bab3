// The sockets on which the daemon accepts connections.
#pragma once

#include "server/server.h"

// Connections beyond the limit that are accepted only to be told so.
enum { WP_REFUSED_CONNECTIONS = 64 };

typedef struct wp_listener wp_listener;

typedef struct {
  wp_server *server;
  LIST_HEAD(, wp_listener) all;
  uv_timer_t retry_timer;  // runs while accepting is put off
  int64_t full_since_ms;   // since new connections have had to wait; 0 if they do not
} wp_listeners;

void wp_listeners_init(wp_listeners *listeners, wp_server *server);

// Listens on every socket address that `address` stands for.
bool wp_listeners_add(wp_listeners *listeners, const wp_address *address, wp_error *error);

// Accepts again, if that had been put off.
void wp_listeners_resume(wp_listeners *listeners);

// Also removes their socket files. A second call does nothing.
void wp_listeners_close(wp_listeners *listeners);
