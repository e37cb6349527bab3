#include "server/leases.h"

#include <sys/mman.h>

#include "protocol/lease.h"

// One look clears WP_LEASE_RECENT and the next ends the lease, so it lasts up to twice this.
enum { LOOK_EVERY_MS = 2000 };

static wp_lease *lease_of(const wp_buffer *segment) {
  return (wp_lease *)((char *)segment->data + wp_tensor_bytes(&segment->type)) - 1;
}

static bool is_leased(const wp_resident *segment) { return segment->expires_ms != 0; }

// False if the lease has one of the `obstacles`.
static bool take_back(wp_connection *connection, const wp_resident *segment, uint32_t obstacles) {
  const wp_buffer *buffer = segment->buffer;
  uint32_t state = *lease_of(buffer);
  if (state & obstacles || !atomic_compare_exchange_strong(lease_of(buffer), &state, 0)) return false;
  // The client's mapping would keep the pages.
  if (!(state & WP_LEASE_HELD)) madvise(buffer->data, (size_t)buffer->capacity, MADV_REMOVE);
  wp_error unused;
  return wp_store_remove(&connection->segments, segment->id, "segment", &unused);
}

void wp_lease_begin(wp_connection *connection, wp_resident *segment) {
  *lease_of(segment->buffer) = WP_LEASE_LIVE | WP_LEASE_IN_USE;
  segment->expires_ms = wp_connection_now_ms(connection) + LOOK_EVERY_MS;
  wp_connection_wake_at(connection, segment->expires_ms);
}

void wp_leases_expire(wp_connection *connection) {
  int64_t now = wp_connection_now_ms(connection);
  for (int i = connection->segments.count - 1; i >= 0; i--) {
    wp_resident *segment = &connection->segments.entries[i];
    if (!is_leased(segment)) continue;
    if (segment->expires_ms <= now) {
      if (take_back(connection, segment, WP_LEASE_PINNED | WP_LEASE_RECENT)) continue;
      wp_lease *lease = lease_of(segment->buffer);
      if (!(*lease & WP_LEASE_PINNED)) atomic_fetch_and(lease, ~(uint32_t)WP_LEASE_RECENT);
      segment->expires_ms = now + LOOK_EVERY_MS;
    }
    wp_connection_wake_at(connection, segment->expires_ms);
  }
}

static void take_back_unpinned(wp_connection *connection) {
  for (int i = connection->segments.count - 1; i >= 0; i--) {
    const wp_resident *segment = &connection->segments.entries[i];
    if (is_leased(segment)) take_back(connection, segment, WP_LEASE_PINNED);
  }
}

void wp_leases_make_room(wp_connection *connection, int64_t bytes) {
  const wp_account *account = &connection->account;
  const int64_t cost = wp_buffer_cost(bytes);
  if (cost > account->budget->share) return;
  if (connection->segments.count == WP_MAX_SEGMENTS || cost > wp_account_room(account))
    take_back_unpinned(connection);
  wp_connection *other = NULL;
  LIST_FOREACH(other, &connection->server->connections, in_server) {
    if (cost <= account->budget->total_bytes - account->budget->used_bytes) return;
    take_back_unpinned(other);
  }
}
