// A daemon, one well-behaved client of it, and the check that whatever a test did left nothing behind.
#pragma once

#include "tests/support/daemon.h"

#define CUBE(side) "{'dtype': 'float32', 'shape': [1, " #side ", " #side ", " #side "], 'fill': 'random'}"
#define CUBE_KEYS(side, kernel) "'kernel_size': " #kernel ", 'stride': 1, 'inputs': [" CUBE(side) "]"
#define CUBE_JOB(side, kernel) "{" CUBE_KEYS(side, kernel) ", 'return': 'digest'}"
#define TINY_JOB CUBE_JOB(4, 2)     // answered at once
#define QUEUED_JOB CUBE_JOB(20, 3)  // waits for its connection's earlier jobs
#define HUGE_JOB CUBE_JOB(196, 98)  // outlasts any test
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

// Closes `client`, checks that the daemon's memory and descriptors are as they began, and stops it.
void finish(void);

// BY_TLS needs TLS_FLAGS, which rule out BY_TCP.
enum { BY_UNIX, BY_TCP, TRANSPORTS, BY_TLS = TRANSPORTS };

// Connects and authenticates.
void connect_by(test_client *peer, int transport);

// A number in `stats`, as `client` sees it.
int64_t stat_of(const char *path);
void wait_for_stat(const char *path, int64_t value);

// Returns its msgid once the daemon has accepted it.
uint32_t start_huge_job(test_client *peer);

// Cancels requests in flight, `count` of which have this msgid, and takes their replies.
void cancel_pending(test_client *peer, uint32_t msgid, int count);

// `queue` adds a request that never ends. Checks that others are served meanwhile, and that a deadline, a
// cancel and a lost connection each stop it.
void outlast_endless_request(uint32_t (*queue)(test_client *peer, int row, int deadline_ms), int row);
