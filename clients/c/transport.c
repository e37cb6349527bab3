#include "clients/c/transport.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "clients/c/failure.h"
#include "emulator/base/binding.h"
#include "emulator/base/numbers.h"

static const char daemon_name[] = "warpoold";

enum { DAEMON_FD = 3 };

// Beside the running program, or else a bare name for PATH to resolve.
static const char *find_daemon(char path[PATH_MAX]) {
  ssize_t length = readlink("/proc/self/exe", path, PATH_MAX - sizeof daemon_name);
  char *slash = length > 0 ? memrchr(path, '/', (size_t)length) : NULL;
  if (!slash) return daemon_name;
  memcpy(slash + 1, daemon_name, sizeof daemon_name);
  return access(path, X_OK) == 0 ? path : daemon_name;
}

// Returns an errno. The daemon gets a process group of its own, since Ctrl-C is for its client to handle.
static int spawn_daemon(const char *program, const char *address, int fd, pid_t *pid) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, fd, DAEMON_FD);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_addclosefrom_np(&actions, DAEMON_FD + 1);

  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);

  char number[] = {'0' + DAEMON_FD, '\0'};
  char *arguments[] = {(char *)program, "--serve-fd", number, address ? "--listen" : NULL,
                       (char *)address, NULL};
  cpu_set_t own_cpus;
  bool lifted = sched_getaffinity(0, sizeof own_cpus, &own_cpus) == 0 && wp_binding_lift();
  int problem = posix_spawnp(pid, program, &actions, &attributes, arguments, environ);
  if (lifted) sched_setaffinity(0, sizeof own_cpus, &own_cpus);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return problem;
}

static warpool_status start_private(wp_transport *transport, const warpool_options *options,
                                    warpool_error *error) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
    return wp_client_fail(error, WARPOOL_DISCONNECTED, "cannot make a socket: %s", strerror(errno));
  }
  transport->channel.fd = ends[0];
  char beside[PATH_MAX];
  const char *program = options->daemon_path ? options->daemon_path : find_daemon(beside);
  int problem = spawn_daemon(program, options->daemon_listen, ends[1], &transport->daemon);
  close(ends[1]);
  if (!problem) return WARPOOL_OK;
  transport->daemon = 0;
  return wp_client_fail(
      error, WARPOOL_DISCONNECTED,
      "cannot start %s: %s; install it beside this program or on PATH, or set WARPOOL_SERVER", program,
      strerror(problem));
}

const char *wp_option_or_variable(const char *option, const char *variable) {
  const char *value = option ? option : getenv(variable);
  return value && *value ? value : NULL;
}

// Returns an errno. The send time-out bounds only this call, since later ones never wait.
static int connect_within(wp_channel *channel, const struct sockaddr *address, socklen_t length,
                          int64_t timeout_ms) {
  struct timeval limit = {timeout_ms / 1000, timeout_ms % 1000 * 1000};
  channel->fd = socket(address->sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  if (channel->fd >= 0 && setsockopt(channel->fd, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit) == 0 &&
      TEMP_FAILURE_RETRY(connect(channel->fd, address, length)) == 0) {
    return 0;
  }
  int problem = errno == EINPROGRESS || errno == EALREADY || errno == EAGAIN ? ETIMEDOUT : errno;
  wp_channel_close(channel);
  return problem;
}

// The addresses share the time, so that a silent one leaves some for the next.
static int connect_to_any(wp_transport *transport, const struct addrinfo *places, int timeout_ms) {
  int count = 0;
  for (const struct addrinfo *place = places; place; place = place->ai_next) count++;
  int problem = EADDRNOTAVAIL;
  for (const struct addrinfo *place = places; place && problem; place = place->ai_next) {
    problem = connect_within(&transport->channel, place->ai_addr, place->ai_addrlen,
                             wp_ceil_div(timeout_ms, count));
    if (!problem && !wp_is_loopback(place->ai_addr)) transport->scheme = WP_TLS;
  }
  if (!problem) wp_tune_tcp(transport->channel.fd);
  return problem;
}

static bool expect_host(SSL *tls, const char *host) {
  SSL_set_verify(tls, SSL_VERIFY_PEER, NULL);
  SSL_set_hostflags(tls, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
  return X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(tls), host) ||
         (SSL_set1_host(tls, host) && SSL_set_tlsext_host_name(tls, host));
}

static warpool_status start_tls(wp_channel *channel, const char *host, const char *ca_file,
                                warpool_error *error) {
  warpool_status status = WARPOOL_OK;
  SSL_CTX *context = SSL_CTX_new(TLS_client_method());
  if (context &&
      !(ca_file ? SSL_CTX_load_verify_file(context, ca_file) : SSL_CTX_set_default_verify_paths(context))) {
    status = wp_client_fail(error, WARPOOL_INVALID, "cannot read the certificates in %s: %s",
                            ca_file ? ca_file : "the system's store", wp_tls_reason());
  } else if (!context || !wp_channel_start_tls(channel, context, false) || !expect_host(channel->tls, host)) {
    status = wp_client_fail(error, WARPOOL_DISCONNECTED, "cannot set up TLS: %s", wp_tls_reason());
  }
  SSL_CTX_free(context);
  return status;
}

// `field` names where `text` came from. TLS is set up but not yet spoken, and no token is sent.
static warpool_status dial(wp_transport *transport, const char *text, const char *field,
                           const warpool_options *options, warpool_error *error) {
  wp_address address;
  wp_error cause;
  if (!wp_address_parse(text, field, &address, &cause))
    return wp_client_fail(error, WARPOOL_INVALID, "%s", cause.message);
  snprintf(transport->name, sizeof transport->name, "%s", text);
  transport->scheme = address.scheme;
  int problem;
  if (address.scheme == WP_UNIX) {
    problem = connect_within(&transport->channel, &address.any, address.length, options->connect_timeout_ms);
  } else {
    struct addrinfo *places = wp_address_resolve(&address, &cause);
    if (!places) return wp_client_fail(error, WARPOOL_DISCONNECTED, "%s", cause.message);
    problem = connect_to_any(transport, places, options->connect_timeout_ms);
    freeaddrinfo(places);
  }
  if (problem)
    return wp_client_fail(error, WARPOOL_DISCONNECTED,
                          "cannot connect to %s: %s; is warpoold listening there?", text, strerror(problem));
  if (transport->scheme != WP_TLS) return WARPOOL_OK;
  return start_tls(&transport->channel, address.host,
                   wp_option_or_variable(options->ca_file, "WARPOOL_CA_FILE"), error);
}

warpool_status wp_transport_open(wp_transport *transport, const warpool_options *options,
                                 warpool_error *error) {
  *transport = (wp_transport){
      .channel.fd = -1, .name = "the daemon", .received_fd = -1, .passed_fd = -1, .opener = getpid()};
  if (options->address) return dial(transport, options->address, "the server's address", options, error);
  const char *named = wp_option_or_variable(NULL, "WARPOOL_SERVER");
  if (named) return dial(transport, named, "WARPOOL_SERVER", options, error);
  return start_private(transport, options, error);
}

void wp_transport_close(wp_transport *transport, bool busy) {
  // Closing alone would not reach the daemon while a forked child holds a copy of the socket.
  bool is_opener = transport->opener == getpid();
  if (is_opener) shutdown(transport->channel.fd, SHUT_RDWR);
  if (is_opener && transport->daemon) {
    if (busy && waitpid(transport->daemon, NULL, WNOHANG) == 0) kill(transport->daemon, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(transport->daemon, NULL, 0));
  }
  wp_channel_close(&transport->channel);
  wp_splicer_stop(&transport->splicer);
  if (transport->received_fd >= 0) close(transport->received_fd);
}

ssize_t wp_transport_read(wp_transport *transport, struct iovec space) {
  ssize_t got = wp_channel_read(&transport->channel, space,
                                transport->scheme == WP_UNIX ? &transport->received_fd : NULL);
  transport->drained = got <= 0;
  return got;
}
