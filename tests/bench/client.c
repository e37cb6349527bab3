// What libwarpool takes, with `bench_client MILLISECONDS ADDRESS` and then:
//   run PARAMS N C D H W       pools the float32 values of ./input.bin into ./output0.bin and ./output1.bin
//   pipeline PARAMS N C D H W  the same one at a time, pipelined, and in bursts
//   inline|shared BYTES        puts a tensor, and gets it
// TCP and TLS use ./token and ./cert.pem.
#include <string.h>

#include "tests/bench/stopwatch.h"
#include "warpool.h"

enum { RANK = 5 };

static warpool_client *client;
static warpool_request *request;
static warpool_reply *reply;  // the latest
static warpool_error error;
static int64_t milliseconds;

static void prepare(const char *method, const char *params, const warpool_tensor *tensor) {
  warpool_request_free(request);
  request = warpool_request_new(method, params, tensor, tensor ? 1 : 0, &error);
  require(request, error.message);
}

static void call(void) {
  warpool_reply_free(reply);
  require(warpool_call(client, request, &reply, &error) == WARPOOL_OK, error.message);
}

static void receive_all(void) {
  while (warpool_in_flight(client)) {
    warpool_reply_free(reply);
    require(warpool_receive(client, WARPOOL_FOREVER, &reply, &error) == WARPOOL_OK, error.message);
  }
}

static void pipelined(void) {
  for (int i = 0; i < PIPELINE_DEPTH; i++)
    require(!warpool_send(client, request, NULL, &error), error.message);
  receive_all();
}

static void burst(void) {
  for (int i = 0; i < PIPELINE_DEPTH; i++)
    require(!warpool_enqueue(client, request, NULL, &error), error.message);
  warpool_flush(client);
  receive_all();
}

static warpool_tensor replied(const char *path) {
  warpool_tensor tensor;
  require(warpool_reply_tensor(reply, path, &tensor, &error) == WARPOOL_OK, error.message);
  return tensor;
}

static void save(const char *path, const char *name) {
  const warpool_tensor output = replied(path);
  FILE *file = fopen(name, "wb");
  require(file && fwrite(output.data, output.bytes, 1, file) && !fclose(file), "cannot save an output");
}

static void time_job(const char *params, char **extents, bool pipeline) {
  warpool_tensor input = {.dtype = "float32", .rank = RANK, .bytes = sizeof(float)};
  for (int i = 0; i < RANK; i++) {
    input.shape[i] = strtol(extents[i], NULL, 10);
    input.bytes *= (size_t)input.shape[i];
  }
  char *data = patterned(input.bytes);
  FILE *file = fopen("input.bin", "rb");
  require(file && fread(data, input.bytes, 1, file) && !fclose(file), "cannot read input.bin");
  input.data = data;
  prepare("run", params, &input);
  print_median(call, 1, milliseconds);
  if (pipeline) {
    print_median(pipelined, PIPELINE_DEPTH, milliseconds);
    print_median(burst, PIPELINE_DEPTH, milliseconds);
  }
  save("outputs.0", "output0.bin");
  save("outputs.1", "output1.bin");
  free(data);
}

static void prepare_on_last_put(const char *method) {
  char params[40];
  (void)snprintf(params, sizeof params, "{\"id\": %lld}", (long long)warpool_reply_integer(reply, "id", -1));
  prepare(method, params, NULL);
}

static warpool_tensor cargo;

static void put(void) {
  prepare("put", NULL, &cargo);
  call();
}

static void put_and_free(void) {
  put();
  prepare_on_last_put("free");
  call();
}

static void time_moves(size_t bytes) {
  cargo = (warpool_tensor){"int8", 1, {(int64_t)bytes}, patterned(bytes), bytes};
  print_median(put_and_free, 1, milliseconds);
  put();
  prepare_on_last_put("get");
  print_median(call, 1, milliseconds);
  const warpool_tensor back = replied("");
  require(back.bytes == bytes && memcmp(back.data, cargo.data, bytes) == 0, "the tensor came back changed");
}

int main(int argc, char **argv) {
  require(argc == 5 || argc == 5 + RANK, "usage: bench_client MILLISECONDS ADDRESS MODE ARGUMENT...");
  milliseconds = strtol(argv[1], NULL, 10);
  warpool_options options = {.address = argv[2], .shared_bytes = strcmp(argv[3], "inline") == 0 ? -1 : 0};
  if (strncmp(options.address, "unix:", strlen("unix:")) != 0) options.token_file = "token";
  if (strncmp(options.address, "tls:", strlen("tls:")) == 0) options.ca_file = "cert.pem";
  client = warpool_connect(&options, &error);
  require(client, error.message);
  if (argc == 5)
    time_moves(strtoul(argv[4], NULL, 10));
  else
    time_job(argv[4], argv + 5, strcmp(argv[3], "pipeline") == 0);
  warpool_reply_free(reply);
  warpool_request_free(request);
  warpool_close(client);
  return 0;
}
