#include "server/budget.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "emulator/base/numbers.h"

enum {
  LEAST_MAPPED_BYTES = 64 << 10,  // smaller buffers come from malloc
  HUGE_PAGE = 2 << 20,
  MOST_SPARE_BYTES = 1 << 30,
  HEADER_BYTES = sizeof(wp_buffer) + WP_TENSOR_ALIGNMENT
};

static bool is_mapped(int64_t capacity) { return capacity >= LEAST_MAPPED_BYTES; }

int64_t wp_buffer_cost(int64_t bytes) {
  int64_t padded = bytes + WP_TENSOR_PADDING;
  if (!is_mapped(padded + HEADER_BYTES)) return padded + HEADER_BYTES;
  return wp_round_up(padded, padded >= HUGE_PAGE / 2 ? HUGE_PAGE : LEAST_MAPPED_BYTES);
}

static size_t gap_to_alignment(const void *address, size_t alignment) {
  return -(uintptr_t)address % alignment;
}

static void *map_pages(size_t bytes) {
  // A huge page needs an aligned address, so map more than is needed and cut both ends.
  size_t slack = bytes >= HUGE_PAGE ? HUGE_PAGE : 0;
  char *base = mmap(NULL, bytes + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (base == MAP_FAILED) return NULL;
  if (slack == 0) return base;
  size_t head = gap_to_alignment(base, HUGE_PAGE);
  if (head > 0) munmap(base, head);
  munmap(base + head + bytes, slack - head);
  madvise(base + head, bytes, MADV_HUGEPAGE);
  return base + head;
}

// A small buffer's data follows its header in one allocation.
static wp_buffer *create(int64_t capacity) {
  bool mapped = is_mapped(capacity);
  wp_buffer *buffer = malloc(mapped ? sizeof *buffer : (size_t)capacity);
  if (!buffer) return NULL;
  char *tail = (char *)(buffer + 1);
  void *data = mapped ? map_pages((size_t)capacity) : tail + gap_to_alignment(tail, WP_TENSOR_ALIGNMENT);
  if (!data) {
    free(buffer);
    return NULL;
  }
  *buffer = (wp_buffer){.data = data, .capacity = capacity};
  return buffer;
}

static void destroy(wp_buffer *buffer) {
  if (is_mapped(buffer->capacity)) munmap(buffer->data, (size_t)buffer->capacity);
  free(buffer);
}

static wp_buffer *remove_spare(wp_budget *budget, int slot) {
  wp_buffer *buffer = budget->spares[slot];
  budget->spare_count--;
  for (; slot < budget->spare_count; slot++) budget->spares[slot] = budget->spares[slot + 1];
  budget->spare_bytes -= buffer->capacity;
  return buffer;
}

static void shrink_spares(wp_budget *budget, int64_t bytes) {
  while (budget->spare_count > 0 && budget->spare_bytes > bytes) destroy(remove_spare(budget, 0));
}

// The tightest spare that wastes at most a quarter; of equals the newest, which may still be in cache.
static wp_buffer *reuse(wp_budget *budget, int64_t capacity, int64_t room) {
  int best = -1;
  int64_t most = wp_min(capacity + capacity / 4, room);
  for (int slot = 0; slot < budget->spare_count; slot++) {
    int64_t size = budget->spares[slot]->capacity;
    if (size < capacity || size > most) continue;
    best = slot;
    most = size;
  }
  return best < 0 ? NULL : remove_spare(budget, best);
}

int64_t wp_account_room(const wp_account *account) {
  const wp_budget *budget = account->budget;
  return wp_min(budget->total_bytes - budget->used_bytes, budget->share - account->used_bytes);
}

bool wp_account_fits(const wp_account *account, int64_t bytes, const char *what, wp_error *error) {
  const wp_budget *budget = account->budget;
  if (bytes <= wp_account_room(account)) return true;
  return wp_fail(error, bytes > budget->share ? WP_TOO_LARGE : WP_OVERLOADED,
                 "%s needs %ld bytes; this connection holds %ld of at most %ld, and the daemon %ld of %ld "
                 "(warpoold --memory)",
                 what, bytes, account->used_bytes, budget->share, budget->used_bytes, budget->total_bytes);
}

void wp_account_charge(wp_account *account, int64_t bytes) {
  wp_budget *budget = account->budget;
  account->used_bytes += bytes;
  budget->used_bytes += bytes;
  if (bytes < 0) budget->refunds++;
  shrink_spares(budget, budget->total_bytes - budget->used_bytes);
}

// Takes NULL for a buffer that the system refused, with the cause in errno.
static wp_buffer *issue(wp_buffer *buffer, wp_account *account, const wp_tensor_type *type, wp_error *error) {
  if (!buffer) {
    wp_error_set(error, WP_OVERLOADED, "the system has no room for %ld bytes: %s", wp_tensor_bytes(type),
                 strerror(errno));
    return NULL;
  }
  buffer->type = *type;
  buffer->references = 1;
  buffer->account = account;
  account->budget->tensor_bytes += buffer->capacity;
  wp_account_charge(account, buffer->capacity);
  return buffer;
}

wp_buffer *wp_buffer_acquire(wp_account *account, const wp_tensor_type *type, const char *field,
                             wp_error *error) {
  int64_t capacity = wp_buffer_cost(wp_tensor_bytes(type));
  if (!wp_account_fits(account, capacity, field, error)) return NULL;
  wp_buffer *buffer = is_mapped(capacity) ? reuse(account->budget, capacity, wp_account_room(account)) : NULL;
  return issue(buffer ? buffer : create(capacity), account, type, error);
}

// A segment is a file to the kernel.
static bool fits_in_a_file(int64_t bytes, wp_error *error) {
  struct rlimit limit;
  return getrlimit(RLIMIT_FSIZE, &limit) != 0 || (rlim_t)bytes <= limit.rlim_cur ||
         wp_fail(error, WP_TOO_LARGE,
                 "the segment needs %ld bytes; the daemon's file size limit is %lu (ulimit -f)", bytes,
                 limit.rlim_cur);
}

static int64_t segment_capacity(int64_t bytes) {
  return wp_round_up(bytes + WP_TENSOR_PADDING, LEAST_MAPPED_BYTES);
}

wp_buffer *wp_buffer_share(wp_account *account, int64_t bytes, int *fd, wp_error *error) {
  int64_t capacity = segment_capacity(bytes);
  if (!fits_in_a_file(capacity, error) || !wp_account_fits(account, capacity, "the segment", error))
    return NULL;
  int file = memfd_create("warpool", MFD_CLOEXEC | MFD_ALLOW_SEALING);
  bool sealed = file >= 0 && ftruncate(file, capacity) == 0 &&
                fcntl(file, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0;
  wp_buffer *buffer = sealed ? malloc(sizeof *buffer) : NULL;
  void *data =
      buffer ? mmap(NULL, (size_t)capacity, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) : MAP_FAILED;
  wp_tensor_type type = wp_bytes_type(bytes);
  if (data == MAP_FAILED) {
    issue(NULL, account, &type, error);
    free(buffer);
    if (file >= 0) close(file);
    return NULL;
  }
  madvise(data, (size_t)capacity, MADV_HUGEPAGE);
  *buffer = (wp_buffer){.data = data, .capacity = capacity, .shared = true};
  *fd = file;
  return issue(buffer, account, &type, error);
}

wp_buffer *wp_buffer_map_file(wp_account *account, int64_t bytes, int fd, wp_error *error) {
  struct stat status;
  if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size < bytes) {
    wp_error_set(error, WP_INVALID_ARGUMENT,
                 "file is true, so a regular file of at least %ld bytes must come with the request", bytes);
    return NULL;
  }
  const int64_t capacity = segment_capacity(bytes);
  if (!wp_account_fits(account, capacity, "the segment", error)) return NULL;
  // The file goes over blank pages, since the padding may lie past its end.
  wp_buffer *buffer = create(capacity);
  if (buffer) buffer->shared = true;
  if (buffer && mmap(buffer->data, (size_t)bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED, fd, 0) ==
                    MAP_FAILED) {
    destroy(buffer);
    buffer = NULL;
  }
  const wp_tensor_type type = wp_bytes_type(bytes);
  return issue(buffer, account, &type, error);
}

wp_buffer *wp_buffer_view(wp_buffer *segment, int64_t offset, const wp_tensor_type *type, wp_error *error) {
  wp_buffer *view = malloc(sizeof *view);
  if (view)
    *view = (wp_buffer){.data = (char *)segment->data + offset,
                        .capacity = sizeof *view,
                        .segment = wp_buffer_retain(segment)};
  return issue(view, segment->account, type, error);
}

static void retire(wp_buffer *buffer) {
  wp_budget *budget = buffer->account->budget;
  budget->tensor_bytes -= buffer->capacity;
  wp_account_charge(buffer->account, -buffer->capacity);
  if (!is_mapped(buffer->capacity) || buffer->shared || buffer->capacity > budget->spare_limit) {
    destroy(buffer);
    return;
  }
  shrink_spares(budget, budget->spare_limit - buffer->capacity);
  if (budget->spare_count == WP_MOST_SPARES) destroy(remove_spare(budget, 0));
  budget->spares[budget->spare_count++] = buffer;
  budget->spare_bytes += buffer->capacity;
}

void wp_buffer_release(wp_buffer *buffer) {
  while (buffer && --buffer->references == 0) {
    wp_buffer *segment = buffer->segment;
    retire(buffer);
    buffer = segment;
  }
}

void wp_budget_trim(wp_budget *budget) { shrink_spares(budget, 0); }

void wp_budget_init(wp_budget *budget, int64_t total_bytes, int64_t share) {
  *budget = (wp_budget){
      .total_bytes = total_bytes, .share = share, .spare_limit = wp_min(total_bytes / 8, MOST_SPARE_BYTES)};
}
