#include "clients/c/dial.h"

#include <errno.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "clients/c/failure.h"
#include "emulator/base/numbers.h"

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
static int connect_to_any(wp_channel *channel, const struct addrinfo *places, int timeout_ms,
                          wp_scheme *scheme) {
  int count = 0;
  for (const struct addrinfo *place = places; place; place = place->ai_next) count++;
  int problem = EADDRNOTAVAIL;
  for (const struct addrinfo *place = places; place && problem; place = place->ai_next) {
    problem = connect_within(channel, place->ai_addr, place->ai_addrlen, wp_ceil_div(timeout_ms, count));
    if (!problem && !wp_is_loopback(place->ai_addr)) *scheme = WP_TLS;
  }
  if (!problem) wp_tune_tcp(channel->fd);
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

warpool_status wp_dial(wp_channel *channel, wp_address *address, const char *text,
                       const warpool_options *options, warpool_error *error) {
  int problem;
  if (address->scheme == WP_UNIX) {
    problem = connect_within(channel, &address->any, address->length, options->connect_timeout_ms);
  } else {
    wp_error cause;
    struct addrinfo *places = wp_address_resolve(address, &cause);
    if (!places) return wp_client_fail(error, WARPOOL_DISCONNECTED, "%s", cause.message);
    problem = connect_to_any(channel, places, options->connect_timeout_ms, &address->scheme);
    freeaddrinfo(places);
  }
  if (problem) {
    return wp_client_fail(error, WARPOOL_DISCONNECTED,
                          "cannot connect to %s: %s; is warpoold listening there?", text, strerror(problem));
  }
  if (address->scheme != WP_TLS) return WARPOOL_OK;
  return start_tls(channel, address->host, wp_option_or_variable(options->ca_file, "WARPOOL_CA_FILE"), error);
}
