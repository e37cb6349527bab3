#include "emulator/compiler/front/dialect.h"

// An assignment takes in the whole operand that follows it, so the operands' ends need no finding.
bool wp_widen_conditional(wp_source *source, int question) {
  const wp_token *tokens = source->tokens;
  if (!wp_token_is(&tokens[question], "?") || tokens[question].replacement) return false;
  for (int at = question, depth = 0; tokens[at].kind != WP_TOKEN_END; at = tokens[at].partner + 1) {
    depth += wp_token_is(&tokens[at], "?") - wp_token_is(&tokens[at], ":");
    if (depth > 0) continue;
    wp_source_append(source, question, " __wp::widened() = ");
    wp_source_append(source, at, " __wp::widened() = ");
    return true;
  }
  return false;
}
