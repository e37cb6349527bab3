#include "server/access.h"

#include <openssl/ssl.h>
#include <string.h>

#include "protocol/channel.h"
#include "protocol/token.h"

enum { SHORTEST_TOKEN = 16 };

#define TOKEN_COMMAND "  (umask 077; openssl rand -hex 32 > warpool.token)\n"

static bool load_token(wp_access *access, const char *path, wp_error *error) {
  char token[WP_TOKEN_BYTES];
  if (!wp_token_read(path, token, error)) return false;
  size_t length = strlen(token);
  SHA256((const unsigned char *)token, length, access->token_digest);
  OPENSSL_cleanse(token, sizeof token);
  access->has_token = true;
  return length >= SHORTEST_TOKEN ||
         wp_fail(
             error, WP_INVALID_ARGUMENT,
             "the token in %.200s has %zu characters; it needs at least %d. Make one with:\n" TOKEN_COMMAND,
             path, length, SHORTEST_TOKEN);
}

static bool load_certificate(wp_access *access, const wp_config *config, wp_error *error) {
  if (!config->tls_cert || !config->tls_key)
    return wp_fail(error, WP_INVALID_ARGUMENT, "--tls-cert and --tls-key need each other");
  access->tls = SSL_CTX_new(TLS_server_method());
  if (!access->tls || SSL_CTX_use_certificate_chain_file(access->tls, config->tls_cert) != 1) {
    return wp_fail(error, WP_INVALID_ARGUMENT, "cannot use --tls-cert %.200s: %s", config->tls_cert,
                   wp_tls_reason());
  }
  if (SSL_CTX_use_PrivateKey_file(access->tls, config->tls_key, SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(access->tls) != 1) {
    return wp_fail(error, WP_INVALID_ARGUMENT, "cannot use --tls-key %.200s: %s", config->tls_key,
                   wp_tls_reason());
  }
  // Resumption would keep state for peers that never authenticated.
  SSL_CTX_set_session_cache_mode(access->tls, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_num_tickets(access->tls, 0);
  return true;
}

bool wp_access_load(wp_access *access, const wp_config *config, wp_error *error) {
  *access = (wp_access){0};
  return (!config->token_file || load_token(access, config->token_file, error)) &&
         (!(config->tls_cert || config->tls_key) || load_certificate(access, config, error));
}

void wp_access_release(wp_access *access) { SSL_CTX_free(access->tls); }

bool wp_access_allows(const wp_access *access, const wp_address *address, bool loopback, wp_error *error) {
  bool lacks_tls = !access->tls && (!loopback || address->scheme == WP_TLS);
  if (access->has_token && !lacks_tls) return true;
  wp_error_set(error, WP_INVALID_ARGUMENT, "listening on %.100s port %s needs %s. Run:\n", address->host,
               address->port,
               !lacks_tls          ? "a token"
               : access->has_token ? "TLS"
                                   : "a token and TLS");
  if (!access->has_token) wp_error_append(error, TOKEN_COMMAND);
  if (lacks_tls) {
    wp_error_append(error,
                    "  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 825 "
                    "-keyout warpool.key "
                    "-out warpool.crt -subj /CN=warpool -addext \"subjectAltName=DNS:$(hostname)\"\n");
  }
  wp_error_append(error, "and add:%s%s", access->has_token ? "" : " --token-file warpool.token",
                  lacks_tls ? " --tls-cert warpool.crt --tls-key warpool.key" : "");
  return false;
}

bool wp_access_accepts(const wp_access *access, const char *token, size_t length) {
  unsigned char digest[SHA256_DIGEST_LENGTH];
  SHA256((const unsigned char *)token, length, digest);
  return access->has_token && CRYPTO_memcmp(digest, access->token_digest, sizeof digest) == 0;
}
