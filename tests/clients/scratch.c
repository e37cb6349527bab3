#include "tests/clients/scratch.h"

#include <ftw.h>
#include <locale.h>
#include <stdarg.h>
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

void write_text(const char *path, const char *text) { write_file(path, text, strlen(text)); }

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

__attribute__((format(printf, 2, 0))) static const char *shell_with_list(int status, const char *format,
                                                                         va_list arguments) {
  char command[1024];
  ck_assert_int_lt(vsnprintf(command, sizeof command, format, arguments), sizeof command);
  return shell(status, command);
}

const char *shell_with(int status, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *output = shell_with_list(status, format, arguments);
  va_end(arguments);
  return output;
}

json_t *result_of(int status, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *output = shell_with_list(status, format, arguments);
  va_end(arguments);
  json_t *result = json_loads(output, 0, NULL);
  ck_assert_msg(result, "not JSON: %.500s", output);
  return result;
}

void assert_contains(const char *text, const char *part) {
  ck_assert_msg(strstr(text, part), "\"%s\" is not in: %.2000s", part, text);
}

void assert_lacks(const char *text, const char *part) {
  ck_assert_msg(!strstr(text, part), "\"%s\" is in: %.2000s", part, text);
}

void assert_same_at(const json_t *one, const json_t *other, const char *key) {
  ck_assert_msg(json_equal(json_object_get(one, key), json_object_get(other, key)), "%s differs", key);
}

void extract_blocks(const char *page, const char *language, const char *path) {
  shell_with(0, "sed -n '/^```%s$/,/^```$/{/^```/!p}' '%s' > %s && test -s %s", language, page, path, path);
}

void follow_page(const char *page, const char *setup) {
  extract_blocks(page, "sh", "commands");
  extract_blocks(page, "text", "shown");
  write_text("setup", setup);
  shell(0, "sh -ec \"$(cat setup; echo; cat commands)\" > printed");
  ck_assert_str_eq(shell(1, "grep -vxFf printed shown"), "");
}
