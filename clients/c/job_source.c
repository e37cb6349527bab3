// A job's `source`: the daemon plans the job, the plan gives the macros, and the client compiles the file.
#include <stdlib.h>

#include "clients/c/client.h"
#include "clients/c/failure.h"

static warpool_status compile_jobs(warpool_client *client, const warpool_request *request,
                                   const json_t *planned, const warpool_compile_options *options,
                                   warpool_kernel **kernels, warpool_reply **refusal, warpool_error *error) {
  const json_t *plans = json_object_get(planned, "plans");
  for (size_t i = 0; i < wp_params_job_count(request->params); i++) {
    const char *path = json_string_value(json_object_get(wp_params_job(request->params, i), "source"));
    if (!path) continue;
    if (!*path)
      return wp_client_fail(error, WARPOOL_INVALID, "source is empty; it must name a kernel's file");
    char *diagnostics = NULL;
    kernels[i] = wp_kernel_cache_compile(&client->kernels, path, plans ? json_array_get(plans, i) : planned,
                                         options, &diagnostics, error);
    if (diagnostics)
      *refusal = wp_client_refusal(
          json_pack("{ss so}", "code", error->code, "message", json_string_nocheck(diagnostics)));
    free(diagnostics);
    if (!kernels[i]) return error->status;
  }
  return WARPOOL_OK;
}

warpool_status warpool_request_compile(warpool_client *client, warpool_request *request,
                                       const warpool_compile_options *options, warpool_reply **refusal,
                                       warpool_error *error) {
  *refusal = NULL;
  if (!request->needs_compiling) return WARPOOL_OK;
  warpool_error unwanted;
  if (!error) error = &unwanted;
  warpool_status status = wp_ask_types(&client->exchange, request, refusal, error);
  if (status != WARPOOL_OK) return status;
  json_t *planned = wp_client_reply_to_json(refusal);
  warpool_kernel **kernels =
      (warpool_kernel **)calloc(wp_params_job_count(request->params), sizeof(warpool_kernel *));
  status = planned && kernels ? compile_jobs(client, request, planned, options, kernels, refusal, error)
                              : wp_client_lack_memory(error, "a request");
  json_decref(planned);
  if (status != WARPOOL_OK) {
    wp_request_free_kernels(request, kernels);
    return status;
  }
  wp_error cause;
  if (wp_request_take_kernels(request, kernels, &cause)) return WARPOOL_OK;
  return wp_client_fail(error, WARPOOL_INVALID, "%s", cause.message);
}
