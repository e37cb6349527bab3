// Where a daemon listens: `unix:PATH`.
#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include "emulator/base/error.h"

// Ready for bind or connect.
typedef struct {
  union {
    struct sockaddr any;
    struct sockaddr_un local;
  };
  socklen_t length;
} wp_address;

// `field` names the flag or variable that `text` came from.
bool wp_address_parse(const char *text, const char *field, wp_address *address, wp_error *error);
