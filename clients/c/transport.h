// The byte stream to a daemon, named or private. Nothing here blocks once it is open.
#pragma once

#include <stdbool.h>
#include <sys/types.h>
#include <sys/uio.h>

#include "clients/c/warpool.h"

typedef struct {
  int fd;
  pid_t daemon;  // 0 unless it is private
} wp_transport;

warpool_status wp_transport_open(wp_transport *transport, const warpool_options *options,
                                 warpool_error *error);

// A private daemon ends too. One that may be `busy` is killed rather than waited for.
void wp_transport_close(wp_transport *transport, bool busy);

// As writev and read, without SIGPIPE.
ssize_t wp_transport_write(wp_transport *transport, struct iovec *pieces, int count);
ssize_t wp_transport_read(wp_transport *transport, struct iovec space);
