// Resident tensors that are too big for one message.
#pragma once

#include "clients/c/exchange.h"
#include "protocol/tensor_codec.h"

// `*reply` is as from a plain `put`.
warpool_status wp_upload(wp_exchange *exchange, const wp_wire_tensor *tensor, warpool_reply **reply,
                         warpool_error *error);

// `*refusal` is set only if the daemon refused.
warpool_status wp_download(wp_exchange *exchange, int64_t id, char *data, int64_t bytes,
                           warpool_reply **refusal, warpool_error *error);

void wp_free_resident(wp_exchange *exchange, int64_t id);
