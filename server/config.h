// What the command line decides.
#pragma once

#include "emulator/emulator.h"
#include "protocol/address.h"

enum { WP_MAX_LISTENERS = 16 };

typedef struct {
  wp_address listen[WP_MAX_LISTENERS];
  int listen_count;
  int serve_fd;  // a connected socket whose closing ends the daemon, or -1
  wp_isa isa;
  bool no_fused;
  const char *token_file, *tls_cert, *tls_key;  // or NULL
  int64_t threads;
  int64_t memory_bytes, max_taps, max_connections, max_in_flight;
  int64_t deadline_ms, queue_wait_ms, auth_ms, stall_ms, drain_ms;
} wp_config;

// A number that has a flag, and is among `info`'s limits.
typedef struct {
  const char *name;
  const char *flag;
  size_t offset;  // in wp_config
  int64_t fallback, low, high;
  const char *help;
} wp_setting;

extern const wp_names wp_settings;

// False if there is nothing to serve; `error` is set unless the command line has been answered. --help lists
// the options, and then calls `print_more_help`.
bool wp_config_parse(const char *const *words, void (*print_more_help)(void), wp_config *config,
                     wp_error *error);
