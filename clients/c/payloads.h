// Memory for the tensors that come inside replies. Fresh pages cost more than the copy from the socket, so
// the latest big buffers are used again once their replies are freed.
#pragma once

#include "clients/c/buffer.h"
#include "protocol/reader.h"

enum { WP_KEPT_PAYLOADS = 4 };

typedef struct {
  wp_allocator allocator;  // each handle is a warpool_buffer
  warpool_buffer *kept[WP_KEPT_PAYLOADS];
  int oldest;
} wp_payloads;

void wp_payloads_init(wp_payloads *payloads);

// Buffers that replies still hold stay valid.
void wp_payloads_destroy(wp_payloads *payloads);
