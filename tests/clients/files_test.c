// How commands treat the files that they name, and the standard descriptors.
#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/clients/scratch.h"

#define RUN "warpool run --kernel-size 1 "
#define BOTH_OUT " --out y --out i"

// y and i are the outputs for x.npy, and t is the tiling for job.json.
static void write_files(void) {
  shell(
      0,
      "echo '{\"shape\": [1, 2, 32, 32, 32], \"kernel_size\": 1}' > job.json && "
      "warpool run job.json --out x.npy --out /dev/null && warpool run x.npy job.json" BOTH_OUT
      " && warpool plan job.json --emit-tiling t && echo '{\"v\": {}}' > variants && echo secret > token && "
      "ln x.npy hard && ln -s x.npy soft && ln -s new dangling && mkdir d && ln -s .. d/up");
}

static const char *const clashes[] = {
    RUN "x.npy --out x.npy --out new",
    RUN "x.npy --out new --out d/../x.npy",
    RUN "x.npy --out soft --out new",
    RUN "soft --out hard --out new",
    RUN "- --out x.npy --out new < x.npy",
    RUN "/dev/stdin --out hard --out new < x.npy",
    RUN "/dev/fd/3 --out x.npy --out new 3< x.npy",
    RUN "x.npy --out - --out new >> x.npy",
    RUN "x.npy --expect y" BOTH_OUT,
    RUN "x.npy --out new --out d/up/new",
    RUN "x.npy --out dangling --out new",
    RUN "x.npy" BOTH_OUT " >> y",
    RUN "x.npy --out - --out i >> i",
    RUN "x.npy --token-file token --out token --out new",
    RUN "x.npy --ca-file token --out token --out new",
    "WARPOOL_TOKEN_FILE=token " RUN "x.npy --out token --out new",
    "WARPOOL_CA_FILE=token warpool plan job.json --emit-tiling token",
    "warpool run job.json --out job.json --out new",
    "warpool run y x.npy --op div --out x.npy",
    "cat x.npy | warpool run - /dev/stdin --op div",
    "warpool plan --job job.json --emit-tiling job.json",
    "warpool plan - --emit-tiling job.json < job.json",
    "warpool plan job.json >> job.json",
    "warpool plan job.json --json >> job.json",
    "warpool check job.json --tiling t >> t",
    "warpool profile x.npy job.json --trace hard",
    "warpool profile job.json --trace new --report ./new",
    "warpool profile job.json --trace - --report /dev/stdout",
    "warpool tune job.json --report job.json",
    "warpool sweep - --out job.json < job.json",
    "warpool sweep job.json --out dangling --report new",
    "warpool sweep job.json --variants variants --out variants",
    "warpool load - --report job.json < job.json",
    "warpool load job.json --variants variants --report variants",
};

START_TEST(a_clash_is_refused_before_anything_is_written) {
  static const char listing[] = "ls -A; cksum job.json x.npy y i t variants token";
  char before[1024];
  snprintf(before, sizeof before, "%s", shell(0, listing));
  assert_contains(shell(2, clashes[_i]), "two uses");
  ck_assert_str_eq(shell(0, listing), before);
}

static const char *const successes[] = {
    "warpool run x.npy hard --op div --expect x.npy --out /dev/null > /dev/null; test $? = 1",
    RUN "x.npy" BOTH_OUT " < y",
    "cat x.npy | " RUN "- --expect y",
    "cat x.npy | warpool run - job.json --expect y",
    "tail -c 262144 x.npy | " RUN "- --shape 1,2,32,32,32 --dtype float32 --expect y",
    "cat y | " RUN "x.npy --expect -",
    "cat t | warpool check job.json --tiling -",
    "cat variants | warpool sweep job.json --variants - | grep -w v",
    "(echo heading; cat job.json) > headed; (read line; warpool plan -) < headed",
    "printf '\\357\\273\\277\\r\\n[{\"shape\": [1, 1, 1, 1], \"kernel_size\": 1}]' | warpool plan -",
    "warpool plan job.json --emit-tiling - 2> report | cmp - t && grep gather report && test ! -e ./-",
    "warpool plan job.json --emit-tiling /dev/stdout --json 2> report > new && cmp new t && grep '^{' report",
    "echo kept > new; warpool plan job.json --emit-tiling - >> new && (echo kept; cat t) | cmp - new",
    RUN "x.npy --out - --out - > new && cat y i | cmp - new",
    "warpool profile job.json --trace - > new && test $(wc -l < new) = 1 && grep -q traceEvents new",
    "warpool sweep - --out - < job.json > new && test $(wc -l < new) = 1 && grep -q job_id new",
    "warpool tune job.json --report - | tail -1 | grep -x '</html>'",
    RUN "x.npy --out new --out /dev/null <&- 2>&- && cmp new y",
    RUN "x.npy --out new --out /dev/null <&- >&- 2>&-; test $? = 1 && cmp new y",
    "warpool sweep job.json --out r <&- >&- 2>&-; test $(wc -l < r) = 1 && warpool sweep job.json --out r",
    "warpool plan - <&- 2>&1 | grep 'cannot be read: Bad file descriptor'",
    "warpool plan job.json --emit-tiling - 2>&1 >&- | grep 'cannot be written: Bad file descriptor'",
};

START_TEST(streams_and_harmless_sharing_work) { shell(0, successes[_i]); }

// As inetd or Node start a program. The socket is non-blocking, and the output more than it holds.
START_TEST(one_socket_serves_as_input_and_output) {
  int ends[2];
  ck_assert_int_eq(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
  ck_assert_int_eq(fcntl(ends[1], F_SETFL, O_NONBLOCK), 0);
  pid_t pid = fork();
  if (pid == 0) {
    dup2(ends[1], STDIN_FILENO);
    dup2(ends[1], STDOUT_FILENO);
    execl("/bin/sh", "sh", "-c", "warpool run - --out - --out - 2> report", NULL);
    _exit(127);
  }
  close(ends[1]);
  ck_assert_int_eq(dup2(ends[0], 9), 9);
  shell(0, "sleep 0.1; cat job.json >&9");
  shutdown(ends[0], SHUT_WR);
  shell(0, "sleep 0.1; cat <&9 > new && cat y i | cmp - new");
  int status = -1;
  ck_assert(waitpid(pid, &status, 0) == pid && status == 0);
}

void add_tests(TCase *tests) {
  use_scratch_folder(tests);
  tcase_add_checked_fixture(tests, write_files, NULL);
  tcase_add_loop_test(tests, a_clash_is_refused_before_anything_is_written, 0, WP_COUNT(clashes));
  tcase_add_loop_test(tests, streams_and_harmless_sharing_work, 0, WP_COUNT(successes));
  tcase_add_test(tests, one_socket_serves_as_input_and_output);
}
