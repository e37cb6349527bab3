// Pages that are lent to a socket arrive as a write would have sent them.
#include "clients/c/splicer.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "tests/clients/scratch.h"

enum { BYTES = (3 << 20) + 5, READ_BYTES = 70001 };

static char sent[BYTES], received[BYTES + READ_BYTES];
static int ends[2];
static wp_splicer splicer;

static void connect_ends(void) {
  ck_assert_int_eq(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), 0);
  splicer = (wp_splicer){.is_on = true};
}

static ssize_t write_from(size_t offset) {
  return wp_splicer_write(&splicer, ends[0], (struct iovec){sent + offset, BYTES - offset});
}

START_TEST(a_slow_reader_gets_every_byte_once) {
  for (size_t i = 0; i < BYTES; i++) sent[i] = (char)(i % 251);
  size_t got = 0;
  int waits = 0;
  for (size_t done = 0; done < BYTES;) {
    ssize_t written = write_from(done);
    if (written > 0) {
      done += (size_t)written;
      continue;
    }
    ck_assert(errno == EAGAIN && wp_splicer_takes(&splicer, 1));
    waits++;
    got += (size_t)read(ends[1], received + got, READ_BYTES);
  }
  ck_assert(waits > 0 && !wp_splicer_takes(&splicer, 1));
  close(ends[0]);
  for (ssize_t more = 1; more > 0; got += (size_t)more) more = read(ends[1], received + got, READ_BYTES);
  ck_assert(got == BYTES && memcmp(sent, received, BYTES) == 0);
}

START_TEST(a_reader_that_has_gone_raises_no_signal) {
  close(ends[1]);
  ck_assert_int_eq(write_from(0), -1);
  ck_assert(!wp_splicer_takes(&splicer, BYTES));
}

START_TEST(a_file_that_has_shrunk_turns_it_off) {
  int file = memfd_create("empty", 0);
  void *data = mmap(NULL, BYTES, PROT_READ, MAP_PRIVATE, file, 0);
  ck_assert(data != MAP_FAILED);
  ck_assert_int_eq(wp_splicer_write(&splicer, ends[0], (struct iovec){data, BYTES}), -1);
  ck_assert(!wp_splicer_takes(&splicer, BYTES));
}

START_TEST(a_command_sends_big_files_and_pipes_intact) {
  shell(0,
        "warpool run --shape 1,3,65,127,129 --kernel-size 1 --out x.npy --out /dev/null && "
        "warpool run --op maximum x.npy x.npy --out y.npy && cmp x.npy y.npy && "
        "cat x.npy | warpool run --op maximum x.npy - --out z.npy && cmp x.npy z.npy && "
        "warpool run --op add x.npy x.npy --out twice.npy && "
        "cat x.npy | warpool run --op add - twice.npy --out sent.npy && "
        "warpool run --op add x.npy twice.npy --out mapped.npy && cmp sent.npy mapped.npy");
}

void add_tests(TCase *tests) {
  use_scratch_folder(tests);
  tcase_add_checked_fixture(tests, connect_ends, NULL);
  tcase_add_test(tests, a_slow_reader_gets_every_byte_once);
  tcase_add_test(tests, a_reader_that_has_gone_raises_no_signal);
  tcase_add_test(tests, a_file_that_has_shrunk_turns_it_off);
  tcase_add_test(tests, a_command_sends_big_files_and_pipes_intact);
}
