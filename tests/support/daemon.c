#include "tests/support/daemon.h"

#include <fcntl.h>
#include <glob.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "protocol/address.h"

enum { MOST_ARGUMENTS = 24 };

static pid_t spawn_in(const char *folder, const char *const *arguments, int error_fd) {
  const char *argv[MOST_ARGUMENTS + 1] = {WP_DAEMON};
  for (int i = 0; arguments[i]; i++) argv[i + 1] = arguments[i];
  pid_t pid = fork();
  require(pid >= 0, "cannot fork");
  if (pid > 0) return pid;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  dup2(error_fd, STDERR_FILENO);
  if (chdir(folder) == 0) execv(WP_DAEMON, (char *const *)argv);
  _exit(127);
}

pid_t spawn_warpoold(const char *const *arguments, int error_fd) {
  return spawn_in(".", arguments, error_fd);
}

int wait_for_exit(pid_t pid) {
  int status = 0;
  ck_assert_int_eq(waitpid(pid, &status, 0), pid);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

// Lives until the next call.
static const char *read_and_close(int fd) {
  static char text[64 << 10];
  ssize_t bytes = read(fd, text, sizeof text - 1);
  require(bytes >= 0, "cannot read a file of the daemon's");
  text[bytes] = 0;
  close(fd);
  return text;
}

void assert_exit(const char *const *arguments, int status, const char *fragment) {
  int ends[2];
  ck_assert_int_eq(pipe2(ends, O_CLOEXEC), 0);
  pid_t pid = spawn_warpoold(arguments, ends[1]);
  close(ends[1]);
  ck_assert_int_eq(wait_for_exit(pid), status);
  const char *text = read_and_close(ends[0]);
  ck_assert_msg(strstr(text, fragment), "%s", text);
}

const char *daemon_file(const test_daemon *daemon, const char *name) {
  static char path[96];
  snprintf(path, sizeof path, "%s/%s", daemon->folder, name);
  return path;
}

const char *daemon_log(const test_daemon *daemon) {
  return read_and_close(open(daemon_file(daemon, "log"), O_RDONLY));
}

int64_t daemon_memory_bytes(const test_daemon *daemon, const char *name) {
  char path[32];
  snprintf(path, sizeof path, "/proc/%d/status", daemon->pid);
  const char *line = strstr(read_and_close(open(path, O_RDONLY)), name);
  require(line, "%s has no %s", path, name);
  return strtoll(line + strlen(name) + 1, NULL, 10) << 10;
}

int daemon_descriptors(const test_daemon *daemon) {
  char pattern[32];
  snprintf(pattern, sizeof pattern, "/proc/%d/fd/*", daemon->pid);
  glob_t found;
  require(glob(pattern, GLOB_NOSORT, NULL, &found) == 0, "the daemon is gone:\n%.3000s", daemon_log(daemon));
  int count = (int)found.gl_pathc;
  globfree(&found);
  return count;
}

static FILE *create(const test_daemon *daemon, const char *name) {
  FILE *file = fdopen(open(daemon_file(daemon, name), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600), "w");
  ck_assert_ptr_nonnull(file);
  return file;
}

static void make_certificate(const test_daemon *daemon) {
  EVP_PKEY *key = EVP_EC_gen("P-256");
  X509 *certificate = X509_new();
  X509_NAME *name = X509_get_subject_name(certificate);
  X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC, (const unsigned char *)"localhost", -1, -1, 0);
  X509_set_issuer_name(certificate, name);
  X509_gmtime_adj(X509_getm_notBefore(certificate), -3600);
  X509_gmtime_adj(X509_getm_notAfter(certificate), 3600);
  X509_set_pubkey(certificate, key);
  FILE *files[] = {create(daemon, "crt"), create(daemon, "key")};
  ck_assert(X509_sign(certificate, key, EVP_sha256()) && PEM_write_X509(files[0], certificate) &&
            PEM_write_PrivateKey(files[1], key, NULL, NULL, 0, NULL, NULL));
  fclose(files[0]);
  fclose(files[1]);
  X509_free(certificate);
  EVP_PKEY_free(key);
}

void daemon_restart(test_daemon *daemon, const char *flags) {
  if (flags && strstr(flags, TLS_FLAGS)) make_certificate(daemon);
  char line[512];
  snprintf(line, sizeof line, "--threads=2 --token-file=token --listen=tcp:127.0.0.1:0 %s --listen=%s",
           flags ? flags : "", daemon->address);
  const char *arguments[MOST_ARGUMENTS] = {NULL};
  char *rest = line;
  for (int i = 0; i < MOST_ARGUMENTS - 1; i++) arguments[i] = strtok_r(NULL, " ", &rest);
  FILE *log = create(daemon, "log");
  daemon->pid = spawn_in(daemon->folder, arguments, fileno(log));
  fclose(log);
  while (!strstr(daemon_log(daemon), "listening on unix:")) {
    require(waitpid(daemon->pid, NULL, WNOHANG) == 0, "the daemon exited:\n%.3000s", daemon_log(daemon));
    usleep(1000);
  }
}

test_daemon daemon_start(const char *flags) {
  test_daemon daemon = {.folder = "/tmp/warpool-test-XXXXXX"};
  ck_assert_ptr_nonnull(mkdtemp(daemon.folder));
  snprintf(daemon.address, sizeof daemon.address, "unix:%s/socket", daemon.folder);
  FILE *token = create(&daemon, "token");
  fputs(TEST_TOKEN "\n", token);
  fclose(token);
  daemon_restart(&daemon, flags);
  return daemon;
}

static void remove_folder(const test_daemon *daemon) {
  static const char *const files[] = {"log", "token", "crt", "key"};
  for (int i = 0; i < WP_COUNT(files); i++) unlink(daemon_file(daemon, files[i]));
  ck_assert_msg(rmdir(daemon->folder) == 0, "the daemon left its socket behind");
}

void daemon_stop(test_daemon *daemon) {
  kill(daemon->pid, SIGTERM);
  int status = wait_for_exit(daemon->pid);
  ck_assert_msg(status == 0, "the daemon ended with %d:\n%.3000s", status, daemon_log(daemon));
  remove_folder(daemon);
}

void daemon_kill(test_daemon *daemon) {
  kill(daemon->pid, SIGKILL);
  wait_for_exit(daemon->pid);
  unlink(daemon_file(daemon, "socket"));
  remove_folder(daemon);
}

static void connect_to(test_client *client, const test_daemon *daemon, const struct sockaddr *place,
                       socklen_t length) {
  int fd = socket(place->sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
  require(connect(fd, place, length) == 0, "cannot connect:\n%.3000s", daemon_log(daemon));
  client_attach(client, fd);
}

static wp_address parse(const char *text) {
  wp_address address;
  wp_error error;
  require(wp_address_parse(text, "address", &address, &error), "%s", error.message);
  return address;
}

void client_connect(test_client *client, const test_daemon *daemon) {
  wp_address address = parse(daemon->address);
  connect_to(client, daemon, &address.any, address.length);
}

void client_connect_tcp(test_client *client, const test_daemon *daemon, const char *host) {
  const char *logged = strstr(daemon_log(daemon), host);
  require(logged, "the daemon does not listen on %s", host);
  char text[64];
  snprintf(text, sizeof text, "tcp:%.*s", (int)strcspn(logged, "\n"), logged);
  wp_address address = parse(text);
  wp_error error;
  struct addrinfo *place = wp_address_resolve(&address, &error);
  require(place, "%s", error.message);
  connect_to(client, daemon, place->ai_addr, place->ai_addrlen);
  freeaddrinfo(place);
  wp_tune_tcp(client->channel.fd);
}

void client_connect_tls(test_client *client, const test_daemon *daemon) {
  client_connect_tcp(client, daemon, "127.0.0.1");
  SSL_CTX *context = SSL_CTX_new(TLS_client_method());
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
  ck_assert(SSL_CTX_load_verify_file(context, daemon_file(daemon, "crt")));
  ck_assert(wp_channel_start_tls(&client->channel, context, false));
  SSL_CTX_free(context);
}
