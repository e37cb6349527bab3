// How long a tiny job takes while another connection keeps the daemon busy, and how long cancelling takes.
#include <poll.h>
#include <stdio.h>
#include <unistd.h>

#include "emulator/base/histogram.h"
#include "emulator/base/task.h"
#include "tests/e2e/scenario.h"

enum { SAMPLES = 1000, PAUSE_US = 500, CANCELS = 20 };

#define SMALL_INPUT \
  "'kernel_size': 32, 'stride': 1, 'padding': 16, 'inputs': [" CUBE(32) "]"  // 128 KiB, and 1.2e9 taps
#define ONE_WINDOW CUBE_KEYS(400, 400) ", 'strategy': 'simt'"

static const struct {
  const char *name, *keys;
} loads[] = {
    {"idle", NULL},
    {"huge", CUBE_KEYS(196, 98)},
    {"huge, simt", CUBE_KEYS(196, 98) ", 'strategy': 'simt'"},
    {"huge, checked", CUBE_KEYS(128, 64) ", 'mode': 'checked'"},
    {"128 KiB", SMALL_INPUT},
    {"128 KiB, checked", SMALL_INPUT ", 'mode': 'checked'"},
    {"one window", ONE_WINDOW},
    {"one window, checked", ONE_WINDOW ", 'mode': 'checked'"},
};

static test_client busy;

static uint32_t submit(const char *keys) {
  uint32_t msgid = client_queue(&busy, "run", "{%s, 'return': 'none'}", keys);
  client_flush(&busy);
  return msgid;
}

// Returns whether the job was still there to be cancelled.
static bool cancel(uint32_t msgid) {
  client_queue(&busy, "cancel", "{'msgid': %u}", msgid);
  bool cancelled = false;
  for (int i = 0; i < 2; i++) cancelled |= error_in(client_receive(&busy)).code == WP_CANCELLED;
  return cancelled;
}

// Under a load that is resubmitted whenever it ends.
static void time_jobs(const char *job, const char *load, wp_histogram *times) {
  uint32_t msgid = load ? submit(load) : 0;
  for (int i = 0; i < SAMPLES; i++) {
    usleep(PAUSE_US);
    if (poll(&(struct pollfd){busy.channel.fd, POLLIN}, 1, 0) > 0) {
      client_result(&busy);
      msgid = submit(load);
    }
    client_queue(&client, "run", "%s", job);
    int64_t began = wp_now_ns();
    client_result(&client);
    wp_histogram_add(times, wp_now_ns() - began);
  }
  if (load) cancel(msgid);
}

static void time_cancels(const char *load, wp_histogram *times) {
  for (int i = 0; i < CANCELS; i++) {
    uint32_t msgid = submit(load);
    usleep((useconds_t)(5000 + i * 10000));
    int64_t began = wp_now_ns();
    if (cancel(msgid)) wp_histogram_add(times, wp_now_ns() - began);
  }
}

static double ms_at(const wp_histogram *times, double share) {
  return (double)wp_histogram_quantile(times, share) / 1e6;
}

START_TEST(measure) {
  static wp_histogram tiny;
  static wp_histogram queued;
  static wp_histogram cancels;
  start(NULL);
  connect_by(&busy, BY_UNIX);
  time_jobs(TINY_JOB, loads[_i].keys, &tiny);
  time_jobs(QUEUED_JOB, loads[_i].keys, &queued);
  if (loads[_i].keys) time_cancels(loads[_i].keys, &cancels);
  if (_i == 0) puts("Milliseconds          tiny p50     p99  small p50     p99  cancel p50     max");
  printf("%-20s %9.2f %7.2f %10.2f %7.2f %11.2f %7.2f\n", loads[_i].name, ms_at(&tiny, 0.5),
         ms_at(&tiny, 0.99), ms_at(&queued, 0.5), ms_at(&queued, 0.99), ms_at(&cancels, 0.5),
         ms_at(&cancels, 1));
  client_close(&busy);
  finish();
}

void add_tests(TCase *tests) { tcase_add_loop_test(tests, measure, 0, WP_COUNT(loads)); }
