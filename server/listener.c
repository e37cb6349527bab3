#include "server/listener.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "server/connection.h"

struct wp_listener {
  uv_pipe_t pipe;
  wp_address address;
};

static int open_socket(const wp_address *address) {
  return socket(address->any.sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
}

static bool is_stale(const wp_address *address) {
  struct stat file;
  if (lstat(address->local.sun_path, &file) != 0 || !S_ISSOCK(file.st_mode)) return false;
  int probe = open_socket(address);
  if (probe < 0) return false;
  bool refused = connect(probe, &address->any, address->length) != 0 && errno == ECONNREFUSED;
  close(probe);
  return refused;
}

// The bound socket, or a libuv error. The file has mode 0600 from its first moment.
static int bind_privately(const wp_address *address) {
  if (is_stale(address)) unlink(address->local.sun_path);
  int fd = open_socket(address);
  if (fd < 0) return -errno;
  mode_t mask = umask(S_IXUSR | S_IRWXG | S_IRWXO);
  int status = bind(fd, &address->any, address->length) == 0 ? fd : -errno;
  umask(mask);
  if (status < 0) close(fd);
  return status;
}

static void on_connection(uv_stream_t *stream, int status) {
  if (status == 0) wp_connection_accept(stream->loop->data, stream);
}

static int start(wp_server *server, const wp_address *address, wp_listener **started) {
  wp_listener *listener = malloc(sizeof *listener);
  if (!listener) return UV_ENOMEM;
  int fd = bind_privately(address);
  if (fd < 0) {
    free(listener);
    return fd;
  }
  *listener = (wp_listener){.pipe.data = listener, .address = *address};
  uv_pipe_init(&server->loop, &listener->pipe, 0);
  int status = uv_pipe_open(&listener->pipe, fd);
  if (status == 0) status = uv_listen((uv_stream_t *)&listener->pipe, SOMAXCONN, on_connection);
  if (status == 0) {
    *started = listener;
  } else {
    wp_listener_close(listener);
  }
  return status;
}

wp_listener *wp_listener_open(wp_server *server, const wp_address *address, wp_error *error) {
  wp_listener *listener = NULL;
  int status = start(server, address, &listener);
  if (status) {
    wp_error_set(error, WP_INVALID_ARGUMENT, "cannot listen on unix:%s: %s", address->local.sun_path,
                 uv_strerror(status));
  }
  return listener;
}

static void on_closed(uv_handle_t *handle) { free(handle->data); }

void wp_listener_close(wp_listener *listener) {
  if (!listener) return;
  unlink(listener->address.local.sun_path);
  uv_close((uv_handle_t *)&listener->pipe, on_closed);
}
