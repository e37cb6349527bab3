// Pools a row of four values on the emulator.
//   cc pool.c $(pkg-config --cflags --libs warpool) -o pool
#include <stdio.h>
#include <string.h>
#include <warpool.h>

static warpool_status print_maxima(warpool_client *client, const warpool_request *request,
                                   warpool_error *error) {
  warpool_reply *reply;
  warpool_tensor output;
  warpool_status status = warpool_call(client, request, &reply, error);
  if (status == WARPOOL_OK) status = warpool_reply_tensor(reply, "outputs.0", &output, error);
  if (status == WARPOOL_OK) {
    float maxima[2];
    memcpy(maxima, output.data, sizeof maxima);  // the reply's data may be unaligned
    printf("%g %g\n", maxima[0], maxima[1]);
  }
  warpool_reply_free(reply);
  return status;
}

int main(void) {
  const float row[] = {1, 5, 7, 3};
  const warpool_tensor input = {"float32", 5, {1, 1, 1, 1, 4}, row, sizeof row};
  warpool_error error;
  warpool_request *request = warpool_request_new("run", "{\"kernel_size\": [1, 1, 2]}", &input, 1, &error);
  warpool_client *client = request ? warpool_connect(NULL, &error) : NULL;
  int failed = !client || print_maxima(client, request, &error) != WARPOOL_OK;
  if (failed) fprintf(stderr, "%s\n", error.message);
  warpool_close(client);
  warpool_request_free(request);
  return failed;
}
