// A daemon, one well-behaved client of it, and the check that whatever a test did left nothing behind.
#pragma once

#include "tests/support/daemon.h"

#define CUBE(side) "{'dtype': 'float32', 'shape': [1, " #side ", " #side ", " #side "], 'fill': 'random'}"
#define CUBE_KEYS(side, kernel) "'kernel_size': " #kernel ", 'stride': 1, 'inputs': [" CUBE(side) "]"
#define CUBE_JOB(side, kernel) "{" CUBE_KEYS(side, kernel) ", 'return': 'digest'}"
#define TINY_JOB CUBE_JOB(4, 2)     // answered at once
#define QUEUED_JOB CUBE_JOB(20, 3)  // waits for its connection's earlier jobs
#define HUGE_JOB CUBE_JOB(196, 98)  // outlasts any test
#define AUTH "{'token': '" TEST_TOKEN "'}"
#define BYTES "{'dtype': 'int8', 'shape': [%d], 'fill': 'random'}"

enum { MIB = 1 << 20 };

// Sanitizers add memory of their own.
#ifdef WP_SANITIZED
enum { SANITIZED = 1 };
#else
enum { SANITIZED = 0 };
#endif

extern test_daemon server;
extern test_client client;  // on the Unix socket

void start(const char *flags);
void start_plain(void);  // without flags, for a fixture

// Closes `client`, checks that the daemon's memory and descriptors are as they began, and stops it.
void finish(void);

// Starts another daemon, which serves only `owner`. `flag` may be NULL.
pid_t start_private(test_client *owner, const char *flag);

// BY_TLS needs TLS_FLAGS, which rule out BY_TCP.
enum { BY_UNIX, BY_TCP, TRANSPORTS, BY_TLS = TRANSPORTS };

// Connects and authenticates.
void connect_by(test_client *peer, int transport);

// Sends the requests that are queued, with a descriptor unless it is -1.
void flush_with_descriptor(test_client *peer, int fd);

typedef struct {
  const char *method, *params, *phrase;
} bad_request;

// Each must be an invalid_argument whose message has its phrase.
void assert_refused(const bad_request *requests, int count);

static inline double real_at(const msgpack_object *map, const char *path) {
  return value_at(map, path)->via.f64;
}

// A number in `stats`, as `client` sees it.
int64_t stat_of(const char *path);
void wait_for_stat(const char *path, int64_t value);

// Returns its msgid once the daemon has accepted it.
uint32_t start_huge_job(test_client *peer);

// Cancels requests in flight, `count` of which have this msgid, and takes their replies.
void cancel_pending(test_client *peer, uint32_t msgid, int count);

// Cancels `client`'s huge job, and returns the reply to the request that waited behind it.
wp_reply reply_behind(uint32_t huge, uint32_t waiting);

// `queue` adds a request that never ends. Checks that others are served meanwhile, and that a deadline, a
// cancel and a lost connection each stop it.
void outlast_endless_request(uint32_t (*queue)(test_client *peer, int row, int deadline_ms), int row);
