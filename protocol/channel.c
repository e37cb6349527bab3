#include "protocol/channel.h"

#include <errno.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <pthread.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { TLS_READ_BYTES = 64 << 10 };

typedef union {
  struct cmsghdr header;
  char space[CMSG_SPACE(sizeof(int))];
} one_descriptor;

static ssize_t receive(int fd, struct iovec space, int *received_fd) {
  if (!received_fd) return recv(fd, space.iov_base, space.iov_len, MSG_DONTWAIT);
  one_descriptor control = {0};
  struct msghdr message = {
      .msg_iov = &space, .msg_iovlen = 1, .msg_control = &control, .msg_controllen = CMSG_LEN(sizeof(int))};
  ssize_t bytes = recvmsg(fd, &message, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
  if (control.header.cmsg_type != SCM_RIGHTS) return bytes;
  if (*received_fd >= 0) close(*received_fd);
  memcpy(received_fd, CMSG_DATA(&control.header), sizeof(int));
  return bytes;
}

static ssize_t transmit(int fd, struct iovec *pieces, int count, int passed_fd) {
  one_descriptor control = {
      .header = {.cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS}};
  struct msghdr message = {.msg_iov = pieces, .msg_iovlen = (size_t)count};
  if (passed_fd >= 0) {
    memcpy(CMSG_DATA(&control.header), &passed_fd, sizeof passed_fd);
    message.msg_control = &control;
    message.msg_controllen = sizeof control;
  }
  return sendmsg(fd, &message, MSG_DONTWAIT | MSG_NOSIGNAL);
}

// OpenSSL's socket writes would raise SIGPIPE in a library's host program.
static int write_record(BIO *bio, const char *data, int bytes) {
  const wp_channel *channel = BIO_get_data(bio);
  BIO_clear_retry_flags(bio);
  ssize_t written = transmit(channel->fd, &(struct iovec){(void *)data, (size_t)bytes}, 1, -1);
  if (written < 0 && errno == EAGAIN) BIO_set_retry_write(bio);
  return (int)written;
}

static int read_record(BIO *bio, char *data, int bytes) {
  const wp_channel *channel = BIO_get_data(bio);
  BIO_clear_retry_flags(bio);
  ssize_t got = receive(channel->fd, (struct iovec){data, (size_t)bytes}, NULL);
  if (got < 0 && errno == EAGAIN) BIO_set_retry_read(bio);
  if (got == 0) BIO_set_flags(bio, BIO_FLAGS_IN_EOF);
  // OpenSSL would take a plain request with msgid 1 for part of an SSL 2 greeting, and wait for the rest.
  if (got > 0 && BIO_number_read(bio) == 0 && SSL_is_server(channel->tls) && data[0] != SSL3_RT_HANDSHAKE) {
    ERR_raise(ERR_LIB_SSL, SSL_R_UNKNOWN_PROTOCOL);
    return -1;
  }
  return (int)got;
}

static long control_bio(BIO *bio, int command, long number, void *pointer) {
  (void)number, (void)pointer;
  return command == BIO_CTRL_FLUSH || (command == BIO_CTRL_EOF && BIO_test_flags(bio, BIO_FLAGS_IN_EOF));
}

static BIO_METHOD *socket_method;

static void make_socket_method(void) {
  socket_method = BIO_meth_new(BIO_TYPE_SOURCE_SINK | BIO_get_new_index(), "warpool channel");
  if (!socket_method) return;
  BIO_meth_set_write(socket_method, write_record);
  BIO_meth_set_read(socket_method, read_record);
  BIO_meth_set_ctrl(socket_method, control_bio);
}

bool wp_channel_start_tls(wp_channel *channel, SSL_CTX *context, bool server) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, make_socket_method);
  channel->tls = socket_method ? SSL_new(context) : NULL;
  BIO *bio = channel->tls ? BIO_new(socket_method) : NULL;
  if (!bio) return false;
  BIO_set_data(bio, channel);
  BIO_set_init(bio, 1);
  SSL_set_bio(channel->tls, bio, bio);
  // The system's configuration may ask for more.
  if (SSL_get_min_proto_version(channel->tls) < TLS1_2_VERSION)
    SSL_set_min_proto_version(channel->tls, TLS1_2_VERSION);
  SSL_set_mode(channel->tls, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
  // Messages carry their own lengths, so a cut-off stream is noticed without close_notify.
  SSL_set_options(channel->tls, SSL_OP_IGNORE_UNEXPECTED_EOF | SSL_OP_NO_RENEGOTIATION);
  SSL_set_read_ahead(channel->tls, 1);
  SSL_set_default_read_buffer_len(channel->tls, TLS_READ_BYTES);
  if (server) {
    SSL_set_accept_state(channel->tls);
  } else {
    SSL_set_connect_state(channel->tls);
  }
  return true;
}

void wp_channel_end_output(wp_channel *channel) {
  SSL *tls = channel->tls;
  if (tls && !channel->failure && SSL_is_init_finished(tls) && !(SSL_get_shutdown(tls) & SSL_SENT_SHUTDOWN))
    SSL_shutdown(tls);
  shutdown(channel->fd, SHUT_WR);
}

void wp_channel_close(wp_channel *channel) {
  SSL_free(channel->tls);
  if (channel->fd >= 0) close(channel->fd);
  *channel = (wp_channel){.fd = -1};
}

const char *wp_tls_reason(void) {
  unsigned long code = ERR_peek_error();
  const char *reason =
      ERR_SYSTEM_ERROR(code) ? strerror(ERR_GET_REASON(code)) : ERR_reason_error_string(code);
  ERR_clear_error();
  return reason ? reason : "unknown TLS error";
}

// Turns the cause of a TLS operation's making no progress into the result of a system call.
static ssize_t tls_failure(wp_channel *channel, int cause) {
  if (cause == SSL_ERROR_SSL) {
    long verdict = SSL_get_verify_result(channel->tls);
    const char *reason = wp_tls_reason();
    channel->failure = verdict == X509_V_OK ? reason : X509_verify_cert_error_string(verdict);
    errno = EPROTO;
  } else {
    errno = cause == SSL_ERROR_WANT_READ || cause == SSL_ERROR_WANT_WRITE ? EAGAIN : ECONNRESET;
  }
  return -1;
}

ssize_t wp_channel_read(wp_channel *channel, struct iovec space, int *received_fd) {
  if (!channel->tls) return receive(channel->fd, space, received_fd);
  size_t got = 0;
  ERR_clear_error();
  int cause = SSL_get_error(channel->tls, SSL_read_ex(channel->tls, space.iov_base, space.iov_len, &got));
  channel->read_needs_write = cause == SSL_ERROR_WANT_WRITE;
  if (cause == SSL_ERROR_ZERO_RETURN) return 0;
  return cause == SSL_ERROR_NONE ? (ssize_t)got : tls_failure(channel, cause);
}

ssize_t wp_channel_write(wp_channel *channel, struct iovec *pieces, int count, int passed_fd) {
  if (!channel->tls) return transmit(channel->fd, pieces, count, passed_fd);
  size_t put = 0;
  ERR_clear_error();
  int cause =
      SSL_get_error(channel->tls, SSL_write_ex(channel->tls, pieces->iov_base, pieces->iov_len, &put));
  channel->write_needs_read = cause == SSL_ERROR_WANT_READ;
  return cause == SSL_ERROR_NONE ? (ssize_t)put : tls_failure(channel, cause);
}

short wp_channel_events(const wp_channel *channel, bool wants_read, bool wants_write) {
  int for_read = channel->read_needs_write ? POLLOUT : POLLIN;
  int for_write = channel->write_needs_read ? POLLIN : POLLOUT;
  return (short)((wants_read ? for_read : 0) | (wants_write ? for_write : 0));
}

bool wp_channel_has_buffered(const wp_channel *channel) {
  return channel->tls && SSL_has_pending(channel->tls);
}
