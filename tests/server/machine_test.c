// Limits from mock cgroup trees.
#include "server/machine.h"

#include "emulator/base/numbers.h"
#include "tests/clients/scratch.h"

enum { MIB = 1 << 20 };

static const struct {
  const char *membership, *files;
  wp_machine_share allowance;
} trees[] = {
    {"0::/", "echo max > memory.max; echo max 100000 > cpu.max", {INT64_MAX, INT64_MAX}},
    {"0::/", "echo 8388608 > memory.max; echo 150000 100000 > cpu.max", {8 * MIB, 2}},
    {"0::/", "echo 8388608 > memory.max; echo 4194304 > memory.high", {4 * MIB, INT64_MAX}},
    {"0::/a/b:c",
     "mkdir -p a/b:c; echo max > a/b:c/memory.max; echo 1048576 > a/memory.max; echo 1 9 > a/b:c/cpu.max",
     {MIB, 1}},
    {"0::/not/mounted", "echo 1048576 > memory.max", {MIB, INT64_MAX}},
    {"0::/mine", "mkdir other; echo 1048576 > other/memory.max", {INT64_MAX, INT64_MAX}},
    {"4:memory:/a\n3:cpu,cpuacct:/docker/b\n0::/\n",
     "mkdir -p memory/a cpu,cpuacct; echo 2097152 > memory/a/memory.limit_in_bytes; "
     "echo 300 > cpu,cpuacct/cpu.cfs_quota_us; echo 100 > cpu,cpuacct/cpu.cfs_period_us",
     {2 * MIB, 3}},
    {"3:cpu:/",
     "mkdir cpu; echo -1 > cpu/cpu.cfs_quota_us; echo 100 > cpu/cpu.cfs_period_us",
     {INT64_MAX, INT64_MAX}},
};

START_TEST(the_tightest_cgroup_limits_hold) {
  write_file("membership", trees[_i].membership, strlen(trees[_i].membership));
  shell(0, trees[_i].files);
  wp_machine_share allowance = wp_cgroup_allowance("membership", ".");
  ck_assert_int_eq(allowance.memory_bytes, trees[_i].allowance.memory_bytes);
  ck_assert_int_eq(allowance.cpus, trees[_i].allowance.cpus);
}

START_TEST(the_defaults_follow_the_environment) {
  assert_contains(shell(0, "OMP_NUM_THREADS=1 warpool info --json"), "\"threads\": 1,");
  assert_contains(shell(0, "OMP_THREAD_LIMIT=1 warpool info --json"), "\"threads\": 1,");
  shell(0, "warpool info --json > plain && OMP_PROC_BIND=true warpool info --json | cmp plain");
#ifndef WP_SANITIZED  // sanitizers reserve terabytes of addresses
  assert_contains(shell(0, "ulimit -v 262144; warpool info --json"), "\"memory_bytes\": 134217728,");
#endif
}

void add_tests(TCase *tests) {
  tcase_add_test(tests, the_defaults_follow_the_environment);
  use_scratch_folder(tests);
  tcase_add_loop_test(tests, the_tightest_cgroup_limits_hold, 0, WP_COUNT(trees));
}
