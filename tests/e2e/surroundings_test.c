// The daemon under the variables, limits and descriptors that it may inherit.
#include <fcntl.h>
#include <glob.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "tests/e2e/scenario.h"

static const char *const bindings[][2] = {
    {"OMP_PROC_BIND", "true"}, {"OMP_PROC_BIND", "primary"}, {"OMP_PLACES", "threads"}};

START_TEST(openmp_binding_pins_no_thread) {
  setenv(bindings[_i][0], bindings[_i][1], 1);
  if (_i == 1) setenv("OMP_WAIT_POLICY", "passive", 1);
  start(NULL);
  client_call(&client, "run", CUBE_JOB(64, 3));
  cpu_set_t own;
  ck_assert_int_eq(sched_getaffinity(0, sizeof own, &own), 0);
  char pattern[32];
  snprintf(pattern, sizeof pattern, "/proc/%d/task/*", server.pid);
  glob_t threads;
  ck_assert_int_eq(glob(pattern, 0, NULL, &threads), 0);
  ck_assert_uint_ge(threads.gl_pathc, 3);
  for (size_t i = 0; i < threads.gl_pathc; i++) {
    cpu_set_t cpus;
    pid_t thread = (pid_t)strtol(strrchr(threads.gl_pathv[i], '/') + 1, NULL, 10);
    ck_assert(sched_getaffinity(thread, sizeof cpus, &cpus) == 0 && CPU_EQUAL(&cpus, &own));
  }
  globfree(&threads);
}

static const char *const stack_sizes[][2] = {{"OMP_STACKSIZE", "16K"}, {"GOMP_STACKSIZE", "1000000G"}};

START_TEST(an_openmp_stack_size_does_no_harm) {
  setenv(stack_sizes[_i][0], stack_sizes[_i][1], 1);
  setenv("OMP_WAIT_POLICY", "passive", 1);
  start("--threads=2");
  client_call(&client, "run", CUBE_JOB(64, 3));
}

START_TEST(a_file_size_limit_refuses_only_large_segments) {
  struct rlimit usual;
  ck_assert(getrlimit(RLIMIT_FSIZE, &usual) == 0 &&
            setrlimit(RLIMIT_FSIZE, &(struct rlimit){MIB, usual.rlim_max}) == 0);
  start("--queue-wait-ms=600000");
  ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &usual), 0);
  client_queue(&client, "segment", "{'bytes': %d}", 2 * MIB);
  client_expect_error(&client, WP_TOO_LARGE, "ulimit -f");
  client_call(&client, "segment", "{'bytes': %d}", MIB / 2);
  close(client.received_fd);
}

START_TEST(a_closed_standard_descriptor_does_no_harm) {
  fcntl(_i, F_SETFD, FD_CLOEXEC);
  start(NULL);
  client_call(&client, "run", TINY_JOB);
}

void add_tests(TCase *tests) {
  tcase_add_checked_fixture(tests, NULL, finish);
  tcase_add_loop_test(tests, openmp_binding_pins_no_thread, 0, WP_COUNT(bindings));
  tcase_add_loop_test(tests, an_openmp_stack_size_does_no_harm, 0, WP_COUNT(stack_sizes));
  tcase_add_test(tests, a_file_size_limit_refuses_only_large_segments);
  tcase_add_loop_test(tests, a_closed_standard_descriptor_does_no_harm, STDIN_FILENO, STDERR_FILENO);
}
