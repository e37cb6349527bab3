// The byte stream to a daemon, named or private. Nothing here blocks once it is open.
#pragma once

#include <stdbool.h>
#include <sys/types.h>
#include <sys/uio.h>

#include "clients/c/splicer.h"
#include "clients/c/warpool.h"
#include "protocol/address.h"
#include "protocol/channel.h"

typedef struct {
  wp_channel channel;
  wp_splicer splicer;
  wp_scheme scheme;
  char name[280];   // for messages
  bool drained;     // the last read found nothing
  int received_fd;  // the last that the daemon passed, or -1
  int passed_fd;    // to go with the next write, or -1; borrowed
  pid_t opener;     // the process that connected
  pid_t daemon;     // 0 unless it is private
} wp_transport;

// `option`, or else the environment's variable; NULL if that is unset or empty.
const char *wp_option_or_variable(const char *option, const char *variable);

warpool_status wp_transport_open(wp_transport *transport, const warpool_options *options,
                                 warpool_error *error);

// A private daemon ends too. One that may be `busy` is killed rather than waited for.
void wp_transport_close(wp_transport *transport, bool busy);

// From now on, big tensors go to a local daemon as references to their pages. It could keep those, so this is
// for a program that ends soon, and has no other use for that memory.
static inline void wp_transport_lend_pages(wp_transport *transport) {
  transport->splicer.is_on = transport->scheme == WP_UNIX;
}

// As read.
ssize_t wp_transport_read(wp_transport *transport, struct iovec space);

// Whether to read without waiting for the socket. Half of a TLS record is no reason to.
static inline bool wp_transport_has_input(const wp_transport *transport) {
  return !transport->drained && wp_channel_has_buffered(&transport->channel);
}
