// Files that a client has its private daemon map.
#include <sys/mman.h>
#include <unistd.h>

#include "tests/e2e/scenario.h"

// The row ends the file, and a page with it.
enum { FILE_BYTES = 8192, ROW_BYTES = 128, ROW_AT = FILE_BYTES - ROW_BYTES };

#define ROW_JOB                                                                                     \
  "{'kernel_size': [1, 1, 32], 'inputs': [{'dtype': 'float32', 'shape': [1, 1, 1, 32], 'segment': " \
  "%ld, 'offset': %d}]"

static test_client owner;
static pid_t private_daemon;
static int file;

static void set_up(void) {
  private_daemon = start_private(&owner, "--memory=64M");
  file = memfd_create("input", MFD_CLOEXEC);
  ck_assert_int_eq(pwrite(file, &(float){7}, sizeof(float), FILE_BYTES - sizeof(float)), sizeof(float));
}

static void tear_down(void) {
  client_close(&owner);
  ck_assert_int_eq(wait_for_exit(private_daemon), 0);
}

static void offer(test_client *sender, int fd, int bytes) {
  client_queue(sender, "segment", "{'bytes': %d, 'file': true}", bytes);
  flush_with_descriptor(sender, fd);
}

START_TEST(a_job_reads_the_file_and_never_writes_it) {
  offer(&owner, file, FILE_BYTES);
  const int64_t segment = integer_at(client_result(&owner), "segment");
  assert_data(client_call(&owner, "run", ROW_JOB "}", segment, ROW_AT), "outputs.0.data", &(float){7},
              sizeof(float));
  client_call(&owner, "run", ROW_JOB ", 'into': {'segment': %ld}}", segment, ROW_AT, segment);
  float first = -1;
  ck_assert(pread(file, &first, sizeof first, 0) == sizeof first && first == 0);
}

START_TEST(its_memory_counts) {
  offer(&owner, file, FILE_BYTES);
  const int64_t segment = integer_at(client_result(&owner), "segment");
  ck_assert_int_ge(integer_at(client_call(&owner, "info", "{}"), "tensor_bytes"), FILE_BYTES);
  client_call(&owner, "free", "{'segment': %ld}", segment);
  ck_assert_int_eq(integer_at(client_call(&owner, "info", "{}"), "tensor_bytes"), 0);
  ck_assert_int_eq(ftruncate(file, (off_t)65 * MIB), 0);
  offer(&owner, file, 65 * MIB);
  client_expect_error(&owner, WP_TOO_LARGE, "--memory");
}

START_TEST(each_request_needs_a_long_enough_file_of_its_own) {
  offer(&owner, file, FILE_BYTES + 1);
  client_expect_error(&owner, WP_INVALID_ARGUMENT, "at least 8193 bytes");
  offer(&owner, -1, FILE_BYTES);
  client_expect_error(&owner, WP_INVALID_ARGUMENT, "must come with the request");
  int ends[2];
  ck_assert_int_eq(pipe(ends), 0);
  offer(&owner, ends[0], 1);
  client_expect_error(&owner, WP_INVALID_ARGUMENT, "a regular file");
  client_queue(&owner, "segment", "{'bytes': 4, 'file': true, 'leased': true}");
  client_expect_error(&owner, WP_INVALID_ARGUMENT, "leased must be false");
}

START_TEST(a_daemon_that_listens_takes_none) {
  start(NULL);
  offer(&client, file, FILE_BYTES);
  client_expect_error(&client, WP_INVALID_ARGUMENT, "takes no files");
  finish();
}

void add_tests(TCase *tests) {
  tcase_add_checked_fixture(tests, set_up, tear_down);
  tcase_add_test(tests, a_job_reads_the_file_and_never_writes_it);
  tcase_add_test(tests, its_memory_counts);
  tcase_add_test(tests, each_request_needs_a_long_enough_file_of_its_own);
  tcase_add_test(tests, a_daemon_that_listens_takes_none);
}
