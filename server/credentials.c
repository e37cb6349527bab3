#include "server/credentials.h"

#include <openssl/ssl.h>
#include <string.h>

#include "protocol/channel.h"
#include "protocol/token.h"

enum { SHORTEST_TOKEN = 16 };

#define TOKEN_COMMAND "  (umask 077; openssl rand -hex 32 > warpool.token)\n"

static bool load_token(wp_credentials *credentials, const char *path, wp_error *error) {
  char token[WP_TOKEN_BYTES];
  if (!wp_token_read(path, token, error)) return false;
  size_t length = strlen(token);
  SHA256((const unsigned char *)token, length, credentials->token_digest);
  OPENSSL_cleanse(token, sizeof token);
  credentials->has_token = true;
  return length >= SHORTEST_TOKEN ||
         wp_fail(
             error, WP_INVALID_ARGUMENT,
             "the token in %.200s has %zu characters; it needs at least %d. Make one with:\n" TOKEN_COMMAND,
             path, length, SHORTEST_TOKEN);
}

static bool load_certificate(wp_credentials *credentials, const wp_config *config, wp_error *error) {
  if (!config->tls_cert || !config->tls_key)
    return wp_fail(error, WP_INVALID_ARGUMENT, "--tls-cert and --tls-key need each other");
  credentials->tls = SSL_CTX_new(TLS_server_method());
  if (!credentials->tls || SSL_CTX_use_certificate_chain_file(credentials->tls, config->tls_cert) != 1) {
    return wp_fail(error, WP_INVALID_ARGUMENT, "cannot use --tls-cert %.200s: %s", config->tls_cert,
                   wp_tls_reason());
  }
  if (SSL_CTX_use_PrivateKey_file(credentials->tls, config->tls_key, SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(credentials->tls) != 1) {
    return wp_fail(error, WP_INVALID_ARGUMENT, "cannot use --tls-key %.200s: %s", config->tls_key,
                   wp_tls_reason());
  }
  // Resumption would keep state for peers that never authenticated.
  SSL_CTX_set_session_cache_mode(credentials->tls, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_num_tickets(credentials->tls, 0);
  return true;
}

bool wp_credentials_load(wp_credentials *credentials, const wp_config *config, wp_error *error) {
  *credentials = (wp_credentials){0};
  if (config->token_file && !load_token(credentials, config->token_file, error)) return false;
  if (!config->tls_cert && !config->tls_key) return true;
  return load_certificate(credentials, config, error);
}

void wp_credentials_release(wp_credentials *credentials) { SSL_CTX_free(credentials->tls); }

bool wp_credentials_allow(const wp_credentials *credentials, const wp_address *address, bool loopback,
                          wp_error *error) {
  bool lacks_tls = !credentials->tls && (!loopback || address->scheme == WP_TLS);
  if (credentials->has_token && !lacks_tls) return true;
  const char *needs = "a token";
  if (lacks_tls) needs = credentials->has_token ? "TLS" : "a token and TLS";
  wp_error_set(error, WP_INVALID_ARGUMENT, "listening on %.100s port %s needs %s. Run:\n", address->host,
               address->port, needs);
  if (!credentials->has_token) wp_error_append(error, TOKEN_COMMAND);
  if (lacks_tls) {
    wp_error_append(error,
                    "  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 825 "
                    "-keyout warpool.key "
                    "-out warpool.crt -subj /CN=warpool -addext \"subjectAltName=DNS:$(hostname)\"\n");
  }
  wp_error_append(error, "and add:%s%s", credentials->has_token ? "" : " --token-file warpool.token",
                  lacks_tls ? " --tls-cert warpool.crt --tls-key warpool.key" : "");
  return false;
}

bool wp_credentials_accept(const wp_credentials *credentials, const char *token, size_t length) {
  unsigned char digest[SHA256_DIGEST_LENGTH];
  SHA256((const unsigned char *)token, length, digest);
  return credentials->has_token && CRYPTO_memcmp(digest, credentials->token_digest, sizeof digest) == 0;
}
