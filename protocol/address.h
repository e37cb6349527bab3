// Where a daemon listens: `unix:PATH`, `tcp:HOST:PORT` or `tls:HOST:PORT`.
#pragma once

#include <netdb.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "emulator/base/error.h"

typedef enum { WP_UNIX, WP_TCP, WP_TLS } wp_scheme;

typedef struct {
  wp_scheme scheme;
  char host[256], port[6];  // an IPv6 host has no brackets here
  // A Unix address is ready for bind or connect.
  union {
    struct sockaddr any;
    struct sockaddr_un local;
  };
  socklen_t length;
} wp_address;

// `field` names the flag or variable that `text` came from.
bool wp_address_parse(const char *text, const char *field, wp_address *address, wp_error *error);

// A TCP or TLS address's socket addresses, for freeaddrinfo; or NULL.
struct addrinfo *wp_address_resolve(const wp_address *address, wp_error *error);

// Anywhere else, both ends insist on TLS.
bool wp_is_loopback(const struct sockaddr *address);

// Sends small messages at once, and notices a peer that has vanished.
void wp_tune_tcp(int fd);

// Widens the send buffer, so that both ends copy a tensor at once rather than in turns.
void wp_tune_unix(int fd);

typedef struct {
  char text[80];
} wp_endpoint_text;

// "HOST:PORT", in numbers.
wp_endpoint_text wp_format_endpoint(const struct sockaddr *address, socklen_t length);
