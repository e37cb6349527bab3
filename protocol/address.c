#include "protocol/address.h"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "emulator/base/numbers.h"

static bool parse_path(const char *path, wp_address *address) {
  size_t length = strlen(path);
  if (length == 0 || length >= sizeof address->local.sun_path) return false;
  address->local.sun_family = AF_UNIX;
  address->length = sizeof address->local;
  memcpy(address->local.sun_path, path, length + 1);
  return true;
}

static bool parse_endpoint(const char *host, wp_address *address) {
  const char *colon = strrchr(host, ':');
  if (!colon) return false;
  const char *port = colon + 1;
  size_t length = (size_t)(colon - host);
  if (length >= 2 && host[0] == '[' && colon[-1] == ']') {
    host++;
    length -= 2;
  } else if (memchr(host, ':', length)) {
    return false;
  }
  size_t digits = strspn(port, "0123456789");
  if (length == 0 || length >= sizeof address->host || digits == 0 || digits >= sizeof address->port ||
      port[digits] || strtol(port, NULL, 10) > UINT16_MAX) {
    return false;
  }
  memcpy(address->host, host, length);
  memcpy(address->port, port, digits);
  return true;
}

bool wp_address_parse(const char *text, const char *field, wp_address *address, wp_error *error) {
  static const struct {
    const char *prefix;
    bool (*parse)(const char *rest, wp_address *address);
    const char *rule;
  } schemes[] = {
      [WP_UNIX] = {"unix:", parse_path, "unix:PATH, and a socket's path may have at most 107 bytes"},
      [WP_TCP] = {"tcp:", parse_endpoint,
                  "tcp:HOST:PORT, with an IPv6 host in brackets and a port up to 65535"},
      [WP_TLS] = {"tls:", parse_endpoint,
                  "tls:HOST:PORT, with an IPv6 host in brackets and a port up to 65535"},
  };
  const char *rule = "unix:PATH, tcp:HOST:PORT or tls:HOST:PORT";
  for (int scheme = 0; scheme < WP_COUNT(schemes); scheme++) {
    size_t skipped = strlen(schemes[scheme].prefix);
    if (strncmp(text, schemes[scheme].prefix, skipped) != 0) continue;
    *address = (wp_address){.scheme = scheme};
    if (schemes[scheme].parse(text + skipped, address)) return true;
    rule = schemes[scheme].rule;
  }
  return wp_fail(error, WP_INVALID_ARGUMENT, "%s is \"%.200s\"; it must be %s", field, text, rule);
}

struct addrinfo *wp_address_resolve(const wp_address *address, wp_error *error) {
  struct addrinfo *found = NULL;
  struct addrinfo wanted = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
  int status = getaddrinfo(address->host, address->port, &wanted, &found);
  if (status != 0)
    wp_error_set(error, WP_INVALID_ARGUMENT, "cannot resolve %s: %s", address->host, gai_strerror(status));
  return status == 0 ? found : NULL;
}

bool wp_is_loopback(const struct sockaddr *address) {
  if (address->sa_family == AF_INET)
    return ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
  return address->sa_family == AF_INET6 &&
         IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)address)->sin6_addr);
}

void wp_tune_tcp(int fd) {
  static const struct {
    int level, name, value;
  } options[] = {{IPPROTO_TCP, TCP_NODELAY, 1},
                 {SOL_SOCKET, SO_KEEPALIVE, 1},
                 {IPPROTO_TCP, TCP_KEEPIDLE, 30},
                 {IPPROTO_TCP, TCP_KEEPINTVL, 10},
                 {IPPROTO_TCP, TCP_KEEPCNT, 3}};
  for (int i = 0; i < WP_COUNT(options); i++) {
    setsockopt(fd, options[i].level, options[i].name, &options[i].value, sizeof options[i].value);
  }
}

wp_endpoint_text wp_format_endpoint(const struct sockaddr *address, socklen_t length) {
  char host[64] = "?";
  char port[8] = "?";
  getnameinfo(address, length, host, sizeof host, port, sizeof port, NI_NUMERICHOST | NI_NUMERICSERV);
  wp_endpoint_text endpoint;
  snprintf(endpoint.text, sizeof endpoint.text, address->sa_family == AF_INET6 ? "[%s]:%s" : "%s:%s", host,
           port);
  return endpoint;
}

void wp_tune_unix(int fd) {
  enum { SEND_BUFFER_BYTES = 4 << 20 };
  setsockopt(fd, SOL_SOCKET, SO_SNDBUF, &(int){SEND_BUFFER_BYTES}, sizeof(int));
}
