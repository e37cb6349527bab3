#include "server/listener.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "server/log.h"
#include "server/pump.h"

enum { RETRY_MS = 100, ACCEPTS_PER_TURN = 16 };

struct wp_listener {
  wp_listeners *owner;
  uv_poll_t poll;
  int fd;
  wp_address address;  // its scheme says whether it speaks TLS
  LIST_ENTRY(wp_listener) in_owner;
};

static void on_connection(uv_poll_t *handle, int status, int events);

static void poll_all(wp_listeners *listeners, int events) {
  wp_listener *listener = NULL;
  LIST_FOREACH(listener, &listeners->all, in_owner) { uv_poll_start(&listener->poll, events, on_connection); }
}

static void on_retry(uv_timer_t *timer) { poll_all(timer->data, UV_READABLE); }

void wp_listeners_init(wp_listeners *listeners, wp_server *server) {
  *listeners = (wp_listeners){.server = server, .retry_timer.data = listeners};
  uv_timer_init(&server->loop, &listeners->retry_timer);
}

void wp_listeners_resume(wp_listeners *listeners) {
  if (!uv_is_active((uv_handle_t *)&listeners->retry_timer)) return;
  uv_timer_stop(&listeners->retry_timer);
  poll_all(listeners, UV_READABLE);
}

// New connections wait in the kernel's queue meanwhile.
static void pause_all(wp_listeners *listeners) {
  poll_all(listeners, 0);
  uv_timer_start(&listeners->retry_timer, on_retry, RETRY_MS, 0);
}

static bool is_full(wp_server *server) {
  return server->connection_count >= server->config.max_connections ||
         wp_account_room(&(wp_account){&server->budget}) < WP_CONNECTION_BYTES;
}

// Returns whether to try for another.
static bool accept_one(const wp_listener *listener) {
  wp_listeners *listeners = listener->owner;
  wp_server *server = listeners->server;
  bool full = is_full(server);
  int64_t now_ms = wp_server_now_ms(server);
  if (full && !listeners->full_since_ms) listeners->full_since_ms = now_ms;
  if (!full) listeners->full_since_ms = 0;
  if (full && (now_ms - listeners->full_since_ms < server->config.queue_wait_ms ||
               server->refused_count >= WP_REFUSED_CONNECTIONS)) {
    pause_all(listeners);
    return false;
  }
  struct sockaddr_storage peer = {0};
  socklen_t length = sizeof peer;
  int fd = accept4(listener->fd, (struct sockaddr *)&peer, &length, SOCK_CLOEXEC | SOCK_NONBLOCK);
  if (fd < 0) {
    if (errno == EAGAIN || errno == ECONNABORTED) return false;
    wp_log(WP_LOG_WARN, "cannot accept a connection: %s", strerror(errno));
    pause_all(listeners);
    return false;
  }
  wp_scheme scheme = listener->address.scheme;
  wp_connection *connection =
      wp_pump_open(server, fd, scheme,
                   scheme == WP_UNIX ? "unix" : wp_format_endpoint((struct sockaddr *)&peer, length).text);
  if (connection && full) wp_connection_refuse(connection);
  return !is_full(server);
}

static void on_connection(uv_poll_t *handle, int status, int events) {
  (void)status, (void)events;
  for (int i = 0; i < ACCEPTS_PER_TURN && accept_one(handle->data); i++) continue;
}

static int open_socket(int family) { return socket(family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0); }

static bool is_stale(const wp_address *address) {
  struct stat file;
  if (lstat(address->local.sun_path, &file) != 0 || !S_ISSOCK(file.st_mode)) return false;
  int probe = open_socket(AF_UNIX);
  if (probe < 0) return false;
  bool refused = connect(probe, &address->any, address->length) != 0 && errno == ECONNREFUSED;
  close(probe);
  return refused;
}

// Returns 0 or an errno. A socket file has mode 0600 from its first moment.
static int start(wp_listeners *listeners, const wp_address *address, const struct sockaddr *place,
                 socklen_t length) {
  int fd = open_socket(place->sa_family);
  if (fd < 0) return errno;
  setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
  if (place->sa_family == AF_INET6) setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &(int){1}, sizeof(int));
  mode_t mask = umask(S_IXUSR | S_IRWXG | S_IRWXO);
  int problem = bind(fd, place, length) == 0 && listen(fd, SOMAXCONN) == 0 ? 0 : errno;
  umask(mask);
  wp_listener *listener = problem ? NULL : malloc(sizeof *listener);
  if (!listener) {
    close(fd);
    return problem ? problem : ENOMEM;
  }
  *listener = (wp_listener){.owner = listeners, .poll.data = listener, .fd = fd, .address = *address};
  uv_poll_init(&listeners->server->loop, &listener->poll, fd);
  uv_poll_start(&listener->poll, UV_READABLE, on_connection);
  LIST_INSERT_HEAD(&listeners->all, listener, in_owner);
  return 0;
}

static bool listen_on_path(wp_listeners *listeners, const wp_address *address, wp_error *error) {
  if (is_stale(address)) unlink(address->local.sun_path);
  int problem = start(listeners, address, &address->any, address->length);
  if (problem)
    return wp_fail(error, WP_INVALID_ARGUMENT, "cannot listen on unix:%s: %s", address->local.sun_path,
                   uv_strerror(-problem));
  wp_log(WP_LOG_INFO, "listening on unix:%s", address->local.sun_path);
  return true;
}

static bool listen_on_each(wp_listeners *listeners, wp_address address, const struct addrinfo *places,
                           wp_error *error) {
  const wp_credentials *credentials = &listeners->server->credentials;
  for (const struct addrinfo *place = places; place; place = place->ai_next) {
    if (!wp_credentials_allow(credentials, &address, wp_is_loopback(place->ai_addr), error)) return false;
  }
  address.scheme = credentials->tls ? WP_TLS : WP_TCP;
  bool listening = false;
  for (const struct addrinfo *place = places; place; place = place->ai_next) {
    int problem = start(listeners, &address, place->ai_addr, place->ai_addrlen);
    // A name may also stand for an IPv6 address on a host without IPv6.
    if ((problem == EADDRNOTAVAIL || problem == EAFNOSUPPORT) && (listening || place->ai_next)) continue;
    if (problem) {
      return wp_fail(error, WP_INVALID_ARGUMENT, "cannot listen on %s: %s",
                     wp_format_endpoint(place->ai_addr, place->ai_addrlen).text, uv_strerror(-problem));
    }
    struct sockaddr_storage bound = {0};
    socklen_t length = sizeof bound;
    getsockname(LIST_FIRST(&listeners->all)->fd, (struct sockaddr *)&bound, &length);
    wp_log(WP_LOG_INFO, "listening on %s:%s", address.scheme == WP_TLS ? "tls" : "tcp",
           wp_format_endpoint((struct sockaddr *)&bound, length).text);
    listening = true;
  }
  return true;
}

bool wp_listeners_add(wp_listeners *listeners, const wp_address *address, wp_error *error) {
  if (address->scheme == WP_UNIX) return listen_on_path(listeners, address, error);
  struct addrinfo *places = wp_address_resolve(address, error);
  if (!places) return false;
  bool listening = listen_on_each(listeners, *address, places, error);
  freeaddrinfo(places);
  return listening;
}

static void on_closed(uv_handle_t *handle) { free(handle->data); }

void wp_listeners_close(wp_listeners *listeners) {
  uv_handle_t *timer = (uv_handle_t *)&listeners->retry_timer;
  if (!uv_is_closing(timer)) uv_close(timer, NULL);
  while (!LIST_EMPTY(&listeners->all)) {
    wp_listener *listener = LIST_FIRST(&listeners->all);
    LIST_REMOVE(listener, in_owner);
    if (listener->address.scheme == WP_UNIX) unlink(listener->address.local.sun_path);
    uv_close((uv_handle_t *)&listener->poll, on_closed);
    close(listener->fd);
  }
}
