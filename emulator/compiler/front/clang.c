#include "emulator/compiler/front/clang.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "emulator/compiler/front/source.h"

const char wp_clang_advice[] =
    "Compiling a kernel takes clang 14 or later. Install the package clang, or with the Python wheel "
    "`pip install 'warpool[kernels]'`, or name a command in WARPOOL_CLANG.\n";

enum { OUTPUT, ERRORS, STREAM_COUNT };

typedef struct {
  char **words;
  pid_t pid;  // 0 if it never started
  int pipes[STREAM_COUNT];
  FILE *copies[STREAM_COUNT];
} child;

void wp_add_words(wp_arena *arena, wp_items *list, const char *const *words) {
  for (; words && *words; words++) wp_add_item(arena, list, (void *)*words);
}

static char **command_for(const wp_clang *clang, const wp_clang_run *run) {
  wp_items words = {0};
  wp_add_words(clang->arena, &words, clang->command);
  const char *variable = getenv("WARPOOL_CLANG");
  if (words.count == 0 && variable) {
    char *named = wp_arena_print(clang->arena, "%s", variable), *rest = NULL;
    for (char *word = strtok_r(named, " ", &rest); word; word = strtok_r(NULL, " ", &rest))
      wp_add_item(clang->arena, &words, word);
  }
  if (words.count == 0) wp_add_item(clang->arena, &words, "clang");
  WP_EACH(char, word, run->arguments) { wp_add_item(clang->arena, &words, word); }
  wp_add_item(clang->arena, &words, NULL);
  return (char **)words.items;
}

// All but the variables that would bring in the host's headers, even with -nostdinc.
static char **list_environment(wp_arena *arena) {
  wp_items list = {0};
  for (char **variable = environ; variable && *variable; variable++) {
    if (wp_has_prefix(*variable, "CPATH=") || wp_has_prefix(*variable, "CPLUS_INCLUDE_PATH=")) continue;
    wp_add_item(arena, &list, *variable);
  }
  wp_add_item(arena, &list, NULL);
  return (char **)list.items;
}

// 0, or an errno.
static int spawn(child *process, char **environment) {
  int ends[STREAM_COUNT] = {-1, -1};
  posix_spawn_file_actions_t actions;
  int failure = posix_spawn_file_actions_init(&actions);
  if (failure) return failure;
  for (int stream = 0; stream < STREAM_COUNT && !failure; stream++) {
    int pair[2];
    if (pipe2(pair, O_CLOEXEC) != 0) {
      failure = errno;
      break;
    }
    process->pipes[stream] = pair[0];
    ends[stream] = pair[1];
    failure = posix_spawn_file_actions_adddup2(&actions, pair[1], STDOUT_FILENO + stream);
  }
  if (!failure) failure = posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  if (!failure)
    failure = posix_spawnp(&process->pid, process->words[0], &actions, NULL, process->words, environment);
  if (failure) process->pid = 0;
  posix_spawn_file_actions_destroy(&actions);
  for (int stream = 0; stream < STREAM_COUNT; stream++) {
    if (ends[stream] >= 0) close(ends[stream]);
  }
  return failure;
}

static bool start(wp_clang_run *run, child *process, char **environment, FILE *problem) {
  process->copies[OUTPUT] = open_memstream(&run->output.text, &run->output.size);
  process->copies[ERRORS] = open_memstream(&run->errors.text, &run->errors.size);
  const int failure =
      process->copies[OUTPUT] && process->copies[ERRORS] ? spawn(process, environment) : ENOMEM;
  if (failure)
    fprintf(problem, "error: cannot run %s: %s. %s", process->words[0], strerror(failure), wp_clang_advice);
  return !failure;
}

// Errors past their limit are dropped, and output past its own is a failure.
static bool drain(const wp_clang_run *run, child *process, int stream, FILE *problem) {
  char bytes[16 << 10];
  const ssize_t count = read(process->pipes[stream], bytes, sizeof bytes);
  if (count < 0 && errno == EINTR) return true;
  if (count <= 0) {
    close(process->pipes[stream]);
    process->pipes[stream] = -1;
    return true;
  }
  const size_t size = ftell(process->copies[stream]);
  if (stream == ERRORS && size >= WP_MAX_DIAGNOSTIC_BYTES) return true;
  if (stream == OUTPUT && size + count > run->most_output_bytes) {
    fprintf(problem, "error: %s is larger than the limit of %zu MiB\n", run->output_name,
            run->most_output_bytes >> 20);
    return false;
  }
  if (fwrite(bytes, 1, count, process->copies[stream]) == (size_t)count) return true;
  fputs("error: out of memory\n", problem);
  return false;
}

static time_t seconds_now(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec;
}

static bool collect(const wp_clang *clang, const wp_clang_run *runs, child *children, int count,
                    FILE *problem) {
  for (;;) {
    struct pollfd watched[WP_MAX_CLANG_RUNS * STREAM_COUNT];
    bool is_open = false;
    for (int i = 0; i < count; i++) {
      for (int stream = 0; stream < STREAM_COUNT; stream++) {
        watched[i * STREAM_COUNT + stream] = (struct pollfd){children[i].pipes[stream], POLLIN};
        is_open |= children[i].pipes[stream] >= 0;
      }
    }
    if (!is_open) return true;
    const time_t seconds_left = clang->deadline - seconds_now();
    if (seconds_left <= 0) {
      fprintf(problem, "error: clang did not finish within the limit of %d seconds\n", WP_COMPILE_SECONDS);
      return false;
    }
    if (poll(watched, count * STREAM_COUNT, (int)seconds_left * 1000) <= 0) continue;
    for (int i = 0; i < count * STREAM_COUNT; i++) {
      const int run = i / STREAM_COUNT;
      if (watched[i].revents && !drain(&runs[run], &children[run], i % STREAM_COUNT, problem)) return false;
    }
  }
}

// Returns the signal that ended it, or 0.
static int finish(wp_clang_run *run, child *process, bool must_stop) {
  for (int stream = 0; stream < STREAM_COUNT; stream++) {
    if (process->pipes[stream] >= 0) close(process->pipes[stream]);
    if (process->copies[stream]) fclose(process->copies[stream]);
  }
  if (!process->pid) return 0;
  if (must_stop) kill(process->pid, SIGKILL);
  int status = 0;
  pid_t waited;
  do {
    waited = waitpid(process->pid, &status, 0);
  } while (waited < 0 && errno == EINTR);
  // A program that ignores SIGCHLD gets no status. Warnings are off, so silence then means success.
  run->has_succeeded = waited < 0 ? run->errors.size == 0 : status == 0;
  return WIFSIGNALED(status) ? WTERMSIG(status) : 0;
}

bool wp_clang_run_all(wp_clang *clang, wp_clang_run *runs, int count, FILE *problem) {
  if (!clang->deadline) clang->deadline = seconds_now() + WP_COMPILE_SECONDS;
  child children[WP_MAX_CLANG_RUNS] = {0};
  // The arena may jump out, so all that it gives is taken before any child starts.
  char **environment = list_environment(clang->arena);
  for (int i = 0; i < count; i++) children[i] = (child){command_for(clang, &runs[i]), .pipes = {-1, -1}};
  bool is_sound = true;
  for (int i = 0; i < count && is_sound; i++) is_sound = start(&runs[i], &children[i], environment, problem);
  is_sound = is_sound && collect(clang, runs, children, count, problem);
  for (int i = 0; i < count; i++) {
    const int signal_number = finish(&runs[i], &children[i], !is_sound);
    if (is_sound && signal_number) fprintf(problem, "error: clang was ended by signal %d\n", signal_number);
    is_sound = is_sound && !signal_number && runs[i].output.text && runs[i].errors.text;
  }
  return is_sound;
}

void wp_clang_run_release(wp_clang_run *run) {
  free(run->output.text);
  free(run->errors.text);
  run->output = run->errors = (wp_clang_text){0};
}
