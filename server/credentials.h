// Who may connect over TCP: the token, and the daemon's certificate.
#pragma once

#include <openssl/sha.h>
#include <openssl/types.h>

#include "server/config.h"

typedef struct {
  bool has_token;
  unsigned char token_digest[SHA256_DIGEST_LENGTH];
  SSL_CTX *tls;  // NULL without a certificate
} wp_credentials;

// It must be released whatever happens.
bool wp_credentials_load(wp_credentials *credentials, const wp_config *config, wp_error *error);
void wp_credentials_release(wp_credentials *credentials);

// Refuses an unsafe TCP listener, with the commands that would make it safe.
bool wp_credentials_allow(const wp_credentials *credentials, const wp_address *address, bool loopback,
                          wp_error *error);

// Takes the same time wherever the tokens differ.
bool wp_credentials_accept(const wp_credentials *credentials, const char *token, size_t length);
