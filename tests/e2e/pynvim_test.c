// A MessagePack-RPC client that was written for another server.
#include <spawn.h>
#include <unistd.h>

#include "tests/e2e/scenario.h"

START_TEST(pynvim_plans_and_runs_a_job) {
  start(NULL);
  // The system's interpreter, since another on the PATH would not see the system's packages.
  char *arguments[] = {"/usr/bin/python3", WP_SOURCE_DIR "/tests/e2e/pynvim_session.py",
                       (char *)daemon_file(&server, "socket"), NULL};
  pid_t pid = 0;
  ck_assert_int_eq(posix_spawn(&pid, arguments[0], NULL, NULL, arguments, environ), 0);
  ck_assert_int_eq(wait_for_exit(pid), 0);
  ck_assert_uint_eq(value_at(client_call(&client, "stats", "{}"), "strategies")->via.map.size, 1);
  finish();
}

void add_tests(TCase *tests) { tcase_add_test(tests, pynvim_plans_and_runs_a_job); }
