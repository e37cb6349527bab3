// What the wire costs without warpool, between this process and a child:
//   bench_bare MILLISECONDS BYTES echo          a libuv echo: one message at a time, pipelined, and in bursts
//   bench_bare MILLISECONDS BYTES unix|tcp|tls  one copy into ready memory; TLS uses ./cert.pem and ./key.pem
#include <netinet/tcp.h>
#include <openssl/ssl.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <uv.h>

#include "tests/bench/stopwatch.h"

static BIO *peer;
static char *sent, *received;
static size_t bytes;

static void send_all(const char *data, size_t size) {
  for (size_t done = 0, part = 0; done < size; done += part)
    require(BIO_write_ex(peer, data + done, size - done, &part), "cannot send");
}

static bool receive_all(size_t size) {
  for (size_t done = 0, part = 0; done < size; done += part)
    if (!BIO_read_ex(peer, received + done, size - done, &part)) return false;
  return true;
}

static void lend_buffer(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
  (void)handle;
  (void)suggested;
  *buffer = uv_buf_init(received, (unsigned)(bytes * PIPELINE_DEPTH));
}

static void echo_back(uv_stream_t *stream, ssize_t size, const uv_buf_t *buffer) {
  if (size < 0) uv_close((uv_handle_t *)stream, NULL);
  if (size <= 0) return;
  const uv_buf_t reply = uv_buf_init(buffer->base, (unsigned)size);
  require(uv_try_write(stream, &reply, 1) == size, "the echo's socket is full");
}

static void serve_echo(int fd) {
  uv_pipe_t pipe;
  require(!uv_pipe_init(uv_default_loop(), &pipe, 0) && !uv_pipe_open(&pipe, fd) &&
              !uv_read_start((uv_stream_t *)&pipe, lend_buffer, echo_back),
          "cannot start the echo");
  uv_run(uv_default_loop(), UV_RUN_DEFAULT);
}

static void exchange(int writes, size_t each, size_t answer) {
  for (int i = 0; i < writes; i++) send_all(sent + i * each, each);
  require(receive_all(answer), "the child has gone");
}

static void echo_one(void) { exchange(1, bytes, bytes); }
static void echo_pipelined(void) { exchange(PIPELINE_DEPTH, bytes, bytes * PIPELINE_DEPTH); }
static void echo_burst(void) { exchange(1, bytes * PIPELINE_DEPTH, bytes * PIPELINE_DEPTH); }
static void copy(void) { exchange(1, bytes, 1); }

static bool loopback_pair(int ends[2]) {
  struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
  struct sockaddr *name = (struct sockaddr *)&address;
  socklen_t length = sizeof address;
  const int listener = socket(AF_INET, SOCK_STREAM, 0);
  ends[0] = socket(AF_INET, SOCK_STREAM, 0);
  if (bind(listener, name, length) || listen(listener, 1) || getsockname(listener, name, &length) ||
      connect(ends[0], name, length))
    return false;
  ends[1] = accept(listener, NULL, NULL);
  close(listener);
  for (int i = 0; i < 2; i++)
    if (setsockopt(ends[i], IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int))) return false;
  return true;
}

static BIO *with_tls(BIO *plain, bool is_server) {
  SSL_CTX *context = SSL_CTX_new(TLS_method());
  require(context && SSL_CTX_use_certificate_chain_file(context, "cert.pem") &&
              SSL_CTX_use_PrivateKey_file(context, "key.pem", SSL_FILETYPE_PEM),
          "cannot load cert.pem and key.pem");
  BIO *tls = BIO_new_ssl(context, !is_server);
  SSL_CTX_free(context);
  return BIO_push(tls, plain);
}

int main(int argc, char **argv) {
  require(argc == 4, "usage: bench_bare MILLISECONDS BYTES echo|unix|tcp|tls");
  const int64_t milliseconds = strtol(argv[1], NULL, 10);
  bytes = strtoul(argv[2], NULL, 10);
  const bool echo = strcmp(argv[3], "echo") == 0;
  const bool tls = strcmp(argv[3], "tls") == 0;
  const bool tcp = tls || strcmp(argv[3], "tcp") == 0;
  int ends[2];
  require(tcp ? loopback_pair(ends) : !socketpair(AF_UNIX, SOCK_STREAM, 0, ends), "cannot make the sockets");

  const pid_t child = fork();
  require(child >= 0, "cannot fork");
  const bool is_server = child == 0;
  const int own_end = is_server ? ends[1] : ends[0];
  close(is_server ? ends[0] : ends[1]);
  peer = BIO_new_socket(own_end, BIO_NOCLOSE);
  if (tls) peer = with_tls(peer, is_server);
  const size_t room = echo ? bytes * PIPELINE_DEPTH : bytes;
  sent = patterned(room);
  received = patterned(room);
  if (is_server) {
    if (echo) serve_echo(own_end);
    while (!echo && receive_all(bytes)) send_all(sent, 1);
    _exit(0);
  }
  print_median(echo ? echo_one : copy, 1, milliseconds);
  if (echo) {
    print_median(echo_pipelined, PIPELINE_DEPTH, milliseconds);
    print_median(echo_burst, PIPELINE_DEPTH, milliseconds);
  }
  close(own_end);
  return waitpid(child, NULL, 0) != child;
}
