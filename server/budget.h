// The memory budget, and the buffers for tensors. Big buffers are recycled, since fresh pages can cost more
// than a kernel. Only the loop's thread calls these; other threads touch nothing but a buffer's data.
#pragma once

#include "emulator/base/tensor.h"

enum { WP_MOST_SPARES = 64 };

typedef struct wp_budget wp_budget;

// One connection's part of the budget. It must outlive its buffers.
typedef struct {
  wp_budget *budget;
  int64_t used_bytes;
} wp_account;

typedef struct wp_buffer wp_buffer;
struct wp_buffer {
  void *data;  // aligned and padded as a tensor must be; its first contents are arbitrary
  wp_tensor_type type;
  int64_t capacity;
  int references;
  wp_account *account;
  bool shared;         // with a client, so never recycled
  wp_buffer *segment;  // that this is a view into, or NULL
};

struct wp_budget {
  int64_t total_bytes;  // for used and spare bytes together
  int64_t share;        // the most that one account may hold
  int64_t spare_limit;
  int64_t used_bytes, spare_bytes;
  int64_t tensor_bytes;  // the part of the used bytes that is in buffers
  int64_t refunds;       // counts them, so that waiting requests know when to try again
  int spare_count;
  wp_buffer *spares[WP_MOST_SPARES];  // oldest first
};

void wp_budget_init(wp_budget *budget, int64_t total_bytes, int64_t share);

// Gives every spare buffer back to the system.
void wp_budget_trim(wp_budget *budget);

// Negative if the account or the budget is overdrawn.
int64_t wp_account_room(const wp_account *account);

// too_large if `bytes` could never fit, and overloaded if they do not now. `what` needs them.
bool wp_account_fits(const wp_account *account, int64_t bytes, const char *what, wp_error *error);

// For memory that is not in a buffer. A negative amount is a refund.
void wp_account_charge(wp_account *account, int64_t bytes);

// What a buffer for that many bytes counts as.
int64_t wp_buffer_cost(int64_t bytes);

// These give a buffer with one reference, or NULL. `field` names the tensor in errors.
wp_buffer *wp_buffer_acquire(wp_account *account, const wp_tensor_type *type, const char *field,
                             wp_error *error);

// Zeroed memory behind `*fd`, which no one can shrink or grow. The caller closes the descriptor.
wp_buffer *wp_buffer_share(wp_account *account, int64_t bytes, int *fd, wp_error *error);

// The start of a file, which writes do not reach. If the file shrinks, reading the buffer ends the process.
wp_buffer *wp_buffer_map_file(wp_account *account, int64_t bytes, int fd, wp_error *error);

// The tensor must lie within the segment.
wp_buffer *wp_buffer_view(wp_buffer *segment, int64_t offset, const wp_tensor_type *type, wp_error *error);

static inline wp_buffer *wp_buffer_retain(wp_buffer *buffer) {
  buffer->references++;
  return buffer;
}

void wp_buffer_release(wp_buffer *buffer);  // takes NULL

static inline wp_tensor_type wp_bytes_type(int64_t bytes) { return (wp_tensor_type){WP_UINT8, {1, {bytes}}}; }
