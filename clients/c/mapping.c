// A shared mapping stays shared in a forked child, so each could change the other's results. Every mapping
// therefore has an untouched private twin, which a fork moves into the place of data that is lent. From then
// on nobody writes to that segment, and both processes copy its pages as they change them.
#include "clients/c/mapping.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/queue.h>
#include <unistd.h>

#include "emulator/base/numbers.h"
#include "protocol/lease.h"

enum { READ_WRITE = PROT_READ | PROT_WRITE };

struct wp_mapping {
  LIST_ENTRY(wp_mapping) link;
  char *data;
  size_t data_bytes;  // in whole pages
  char *twin;         // NULL once the data is private
  bool lent;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;  // for the list, and each `twin` and `lent`
static LIST_HEAD(, wp_mapping) mappings;

static size_t whole_pages(int64_t bytes) { return (size_t)wp_round_up(bytes, sysconf(_SC_PAGESIZE)); }

static wp_lease *lease_of(const wp_mapping *mapping) {
  return (wp_lease *)(mapping->data + mapping->data_bytes);
}

// Lets go of the segment's pages but not of their addresses. A blank lease reads as one that has ended.
static void blank(void *start, size_t bytes) {
  (void)mmap(start, bytes, READ_WRITE, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

static void drop_twin(wp_mapping *mapping) {
  if (mapping->twin) munmap(mapping->twin, mapping->data_bytes);
  mapping->twin = NULL;
}

static void detach(wp_mapping *mapping) {
  blank(mapping->data, mapping->data_bytes + sizeof(wp_lease));
  drop_twin(mapping);
}

static void before_fork(void) {
  pthread_mutex_lock(&lock);
  wp_mapping *mapping = NULL;
  LIST_FOREACH(mapping, &mappings, link) {
    if (!mapping->lent || !mapping->twin) continue;
    mremap(mapping->twin, mapping->data_bytes, mapping->data_bytes, MREMAP_MAYMOVE | MREMAP_FIXED,
           mapping->data);
    mapping->twin = NULL;
  }
}

static void after_fork_in_parent(void) { pthread_mutex_unlock(&lock); }

// The leases are the parent's, and a child must not keep alive the pages that it cannot reach.
static void after_fork_in_child(void) {
  wp_mapping *mapping = NULL;
  LIST_FOREACH(mapping, &mappings, link) {
    if (mapping->lent) {
      blank((void *)lease_of(mapping), sizeof(wp_lease));
    } else {
      detach(mapping);
    }
  }
  pthread_mutex_unlock(&lock);
}

static bool watches_forks;

static void watch_forks(void) {
  watches_forks = pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child) == 0;
}

int64_t wp_mapping_segment_bytes(int64_t bytes) { return (int64_t)(whole_pages(bytes) + sizeof(wp_lease)); }

wp_mapping *wp_mapping_open(int fd, int64_t bytes) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, watch_forks);
  wp_mapping *mapping = watches_forks ? malloc(sizeof *mapping) : NULL;
  if (!mapping) return NULL;
  const size_t data_bytes = whole_pages(bytes);
  // Mapping every page at once costs far less than a fault for each.
  char *data = mmap(NULL, data_bytes + sizeof(wp_lease), READ_WRITE, MAP_SHARED | MAP_POPULATE, fd, 0);
  char *twin =
      data == MAP_FAILED ? data : mmap(NULL, data_bytes, READ_WRITE, MAP_PRIVATE | MAP_NORESERVE, fd, 0);
  if (twin == MAP_FAILED) {
    if (data != MAP_FAILED) munmap(data, data_bytes + sizeof(wp_lease));
    free(mapping);
    return NULL;
  }
  *mapping = (wp_mapping){.data = data, .data_bytes = data_bytes, .twin = twin};
  pthread_mutex_lock(&lock);
  LIST_INSERT_HEAD(&mappings, mapping, link);
  pthread_mutex_unlock(&lock);
  return mapping;
}

void wp_mapping_close(wp_mapping *mapping) {
  pthread_mutex_lock(&lock);
  LIST_REMOVE(mapping, link);
  drop_twin(mapping);
  munmap(mapping->data, mapping->data_bytes + sizeof(wp_lease));
  pthread_mutex_unlock(&lock);
  free(mapping);
}

char *wp_mapping_data(const wp_mapping *mapping) { return mapping->data; }

bool wp_mapping_is_shared(const wp_mapping *mapping) {
  pthread_mutex_lock(&lock);
  bool shared = mapping->twin && *lease_of(mapping) & WP_LEASE_LIVE;
  pthread_mutex_unlock(&lock);
  return shared;
}

bool wp_mapping_pin(wp_mapping *mapping) {
  return atomic_fetch_or(lease_of(mapping), WP_LEASE_IN_USE) & WP_LEASE_LIVE;
}

void wp_mapping_unpin(wp_mapping *mapping) {
  atomic_fetch_and(lease_of(mapping), ~(uint32_t)WP_LEASE_PINNED);
}

void wp_mapping_lend(wp_mapping *mapping) {
  pthread_mutex_lock(&lock);
  mapping->lent = true;
  pthread_mutex_unlock(&lock);
}

void wp_mapping_vacate(wp_mapping *mapping) {
  pthread_mutex_lock(&lock);
  mapping->lent = false;
  // After a fork, the other process may still read the contents.
  const uint32_t ended = mapping->twin ? WP_LEASE_PINNED | WP_LEASE_HELD : WP_LEASE_PINNED;
  const bool live = atomic_fetch_and(lease_of(mapping), ~ended) & WP_LEASE_LIVE;
  if (!live || !mapping->twin) detach(mapping);
  pthread_mutex_unlock(&lock);
}
