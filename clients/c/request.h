#pragma once

#include "clients/c/warpool.h"
#include "protocol/packer.h"

// Appends the whole message. Big tensors are referenced, not copied.
void wp_client_request_pack(const warpool_request *request, uint32_t msgid, wp_packer *packer);
