// The table of the daemon's methods.
#pragma once

#include "server/methods/handler.h"

typedef enum {
  WP_METHOD_ANSWERS,
  WP_METHOD_AUTHENTICATES,  // the only kind that a stranger may call
  WP_METHOD_WORKS,          // takes on work or memory, which a draining daemon refuses
  WP_METHOD_RELEASES,       // also acts on a notification; the others are pointless without their reply
} wp_method_kind;

typedef struct {
  const char *name;
  wp_handler *handle;
  wp_method_kind kind;
  const char *help;
} wp_method;

// Drives dispatch, --help and `info`. Its rows are wp_method.
extern const wp_names wp_methods;

const wp_method *wp_method_named(const msgpack_object *name, wp_error *error);
