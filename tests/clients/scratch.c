#include "tests/clients/scratch.h"

#include <ftw.h>
#include <locale.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static char folder[32];

static void enter_folder(void) {
  snprintf(folder, sizeof folder, "/tmp/warpool-test-XXXXXX");
  ck_assert(mkdtemp(folder) && chdir(folder) == 0);
  char *path = NULL;
  ck_assert_int_gt(asprintf(&path, "%s:%s", WP_BIN_DIR, getenv("PATH")), 0);
  setenv("PATH", path, 1);
  free(path);
  unsetenv("WARPOOL_SERVER");
  setlocale(LC_CTYPE, "C.UTF-8");
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
  (void)status, (void)type, (void)place;
  return remove(path);
}

static void remove_folder(void) { ck_assert_int_eq(nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS), 0); }

void use_scratch_folder(TCase *tests) { tcase_add_checked_fixture(tests, enter_folder, remove_folder); }

static void put(const char *path, const char *mode, const void *data, size_t bytes) {
  FILE *file = fopen(path, mode);
  ck_assert(file && fwrite(data, 1, bytes, file) == bytes && fclose(file) == 0);
}

void write_file(const char *path, const void *data, size_t bytes) { put(path, "w", data, bytes); }

void write_npy(const char *path, int version, const char *dictionary, const void *data, size_t bytes) {
  size_t length = strlen(dictionary);
  uint8_t start[12] = {
      0x93, 'N', 'U', 'M', 'P', 'Y', (uint8_t)version, 0, (uint8_t)length, (uint8_t)(length >> 8)};
  put(path, "w", start, version == 1 ? 10 : 12);
  put(path, "a", dictionary, length);
  put(path, "a", data, bytes);
}

const char *shell(int status, const char *command) {
  static char output[1 << 18];
  char line[2048];
  snprintf(line, sizeof line, "exec 2>&1; %s", command);
  FILE *pipe = popen(line, "r");  // NOLINT(cert-env33-c): commands are run as a user types them
  ck_assert_ptr_nonnull(pipe);
  output[fread(output, 1, sizeof output - 1, pipe)] = '\0';
  int ended = pclose(pipe);
  ck_assert_msg(WIFEXITED(ended) && WEXITSTATUS(ended) == status, "`%s` ended with %d, not %d: %.1500s",
                command, WEXITSTATUS(ended), status, output);
  return output;
}

void assert_contains(const char *text, const char *part) {
  ck_assert_msg(strstr(text, part), "\"%s\" is not in: %.2000s", part, text);
}

void extract_blocks(const char *page, const char *language, const char *path) {
  char command[1024];
  snprintf(command, sizeof command, "sed -n '/^```%s$/,/^```$/{/^```/!p}' '%s' > %s && test -s %s", language,
           page, path, path);
  shell(0, command);
}

void follow_page(const char *page, const char *setup) {
  extract_blocks(page, "sh", "commands");
  extract_blocks(page, "text", "shown");
  write_file("setup", setup, strlen(setup));
  shell(0, "sh -ec \"$(cat setup; echo; cat commands)\" > printed");
  ck_assert_str_eq(shell(1, "grep -vxFf printed shown"), "");
}
