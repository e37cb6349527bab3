// The shared secret of TCP connections.
#pragma once

#include "emulator/base/error.h"

enum { WP_TOKEN_BYTES = 1024 };

// The file's one word, without a byte-order mark or the white space around it. No error quotes it.
bool wp_token_read(const char *path, char token[WP_TOKEN_BYTES], wp_error *error);
