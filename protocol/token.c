#include "protocol/token.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

bool wp_token_read(const char *path, char token[WP_TOKEN_BYTES], wp_error *error) {
  static const char spaces[] = " \t\r\n";
  static const char byte_order_mark[] = "\xef\xbb\xbf";
  FILE *file = fopen(path, "re");
  size_t bytes = file ? fread(token, 1, WP_TOKEN_BYTES - 1, file) : 0;
  int problem = !file || ferror(file) ? errno : 0;
  if (file) fclose(file);
  if (problem)
    return wp_fail(error, WP_INVALID_ARGUMENT, "cannot read the token in %.200s: %s", path,
                   strerror(problem));
  token[bytes] = 0;
  const char *word = token;
  if (strncmp(word, byte_order_mark, strlen(byte_order_mark)) == 0) word += strlen(byte_order_mark);
  word += strspn(word, spaces);
  size_t length = strcspn(word, spaces);
  if (length == 0 || bytes == WP_TOKEN_BYTES - 1 ||
      word + length + strspn(word + length, spaces) != token + bytes) {
    return wp_fail(error, WP_INVALID_ARGUMENT, "%.200s must hold one word of under %d characters: the token",
                   path, WP_TOKEN_BYTES - 1);
  }
  memmove(token, word, length);
  token[length] = 0;
  return true;
}
