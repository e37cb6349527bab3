// Writes to a Unix socket by lending it the caller's pages, so that the reader's copy is the only one.
#pragma once

#include <stdbool.h>
#include <sys/types.h>
#include <sys/uio.h>

// Zeroed, it is off.
typedef struct {
  bool is_on;
  bool has_pipe;
  int pipe[2];
  size_t held;  // in the pipe: the start of what is to be written next
} wp_splicer;

// Whether to write that many bytes with wp_splicer_write.
bool wp_splicer_takes(const wp_splicer *splicer, size_t bytes);

// As a write that never blocks, but the data must stay unchanged until it has been read, and the next call
// must start with what this one did not write. A failure other than EAGAIN turns the splicer off, and a plain
// write can carry on from there.
ssize_t wp_splicer_write(wp_splicer *splicer, int socket, struct iovec data);

void wp_splicer_stop(wp_splicer *splicer);
