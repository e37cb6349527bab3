// A connected socket, with or without TLS. Nothing here blocks or raises SIGPIPE.
#pragma once

#include <openssl/types.h>
#include <stdbool.h>
#include <sys/types.h>
#include <sys/uio.h>

// Starts as {fd}.
typedef struct {
  int fd;
  SSL *tls;
  bool read_needs_write, write_needs_read;  // during a TLS handshake
  const char *failure;                      // static; the reason for the last EPROTO
} wp_channel;

// The handshake happens within the first reads and writes. The channel must not move.
// False if memory ran out.
bool wp_channel_start_tls(wp_channel *channel, SSL_CTX *context, bool server);

// Tells the peer that all has been sent; with TLS, by close_notify. Reading may go on.
void wp_channel_end_output(wp_channel *channel);
void wp_channel_close(wp_channel *channel);

// As read and writev. A Unix socket can carry one descriptor with the bytes: it replaces `*received_fd`,
// which is closed unless it is -1. With a NULL `received_fd` the kernel discards any that come. After EAGAIN,
// write the same bytes again.
ssize_t wp_channel_read(wp_channel *channel, struct iovec space, int *received_fd);
ssize_t wp_channel_write(wp_channel *channel, struct iovec *pieces, int count, int passed_fd);

// What to poll for. Whatever then happens, try both of the operations that were wanted.
short wp_channel_events(const wp_channel *channel, bool wants_read, bool wants_write);

// Whether a read may succeed although the socket is empty.
bool wp_channel_has_buffered(const wp_channel *channel);

// OpenSSL's oldest queued reason, as a static string. Clears the queue.
const char *wp_tls_reason(void);
