#include "clients/c/auth.h"

#include <string.h>

#include "clients/c/dial.h"
#include "clients/c/failure.h"
#include "protocol/token.h"

// No message quotes the token.
static json_t *find_token(const warpool_options *options, wp_error *error) {
  const char *token = options->token;
  if (!token && !options->token_file) token = wp_option_or_variable(NULL, "WARPOOL_TOKEN");
  const char *path = wp_option_or_variable(options->token_file, "WARPOOL_TOKEN_FILE");
  char stored[WP_TOKEN_BYTES];
  if (token && strlen(token) >= WP_TOKEN_BYTES) {
    wp_error_set(error, WP_INVALID_ARGUMENT, "the token has %zu characters, and no daemon's is that long",
                 strlen(token));
    return NULL;
  }
  if (token) return json_string_nocheck(token);
  if (path) return wp_token_read(path, stored, error) ? json_string_nocheck(stored) : NULL;
  wp_error_set(
      error, WP_INVALID_ARGUMENT,
      "a daemon on TCP needs its token; set WARPOOL_TOKEN, or name a file with WARPOOL_TOKEN_FILE or "
      "--token-file");
  return NULL;
}

static const char *advice(const wp_transport *transport) {
  if (transport->scheme == WP_TCP) return "; if the daemon has a certificate, write tls: in place of tcp:";
  if (!transport->channel.failure) return "; is it a warpoold with --tls-cert?";
  return "; the daemon needs --tls-cert, with a certificate for this host name that the system trusts, or "
         "that WARPOOL_CA_FILE or --ca-file holds";
}

warpool_status wp_authenticate(wp_exchange *exchange, const warpool_options *options, warpool_error *error) {
  wp_error problem = {WP_TOO_LARGE, "no memory for the token"};
  json_t *token = find_token(options, &problem);
  if (!token) return wp_client_fail(error, WARPOOL_INVALID, "%s", problem.message);
  warpool_error cause;
  int usual_ms = exchange->silence_ms;
  exchange->silence_ms = options->connect_timeout_ms;
  warpool_status status = wp_exchange_ask(exchange, "auth", json_pack("{so}", "token", token), NULL, &cause);
  exchange->silence_ms = usual_ms;
  if (status == WARPOOL_OK) return status;
  const wp_transport *transport = &exchange->transport;
  if (status != WARPOOL_REFUSED) {
    return wp_client_fail(error, WARPOOL_DISCONNECTED, "%s%s", cause.message, advice(transport));
  }
  bool wrong = strcmp(cause.code, wp_code_names[WP_UNAUTHENTICATED]) == 0;
  wp_client_fail(error, WARPOOL_DISCONNECTED, "%s refused the %s: %s", transport->name,
                 wrong ? "token" : "connection", cause.message);
  if (error) memcpy(error->code, cause.code, sizeof cause.code);
  return WARPOOL_DISCONNECTED;
}
