// Work from its submission to its one answer.
#pragma once

#include "server/connection.h"

// Whether there is room for work that will acquire `bytes` of buffers.
bool wp_requests_admit(wp_connection *connection, const wp_work *work, int64_t bytes, wp_error *error);

// Takes the work over, and sees that it is answered once.
void wp_requests_submit(wp_connection *connection, uint32_t msgid, wp_work *work);

// Answers and destroys work that has come back from the executor.
void wp_requests_finish(wp_work *work);

void wp_requests_fail(wp_connection *connection, uint32_t msgid, const wp_error *error, int64_t waited_ns);

// These end work early, and leave the answers in the outbox. The first returns whether any had that msgid.
bool wp_requests_cancel(wp_connection *connection, int64_t msgid);
void wp_requests_expire(wp_connection *connection);
void wp_requests_stop(wp_connection *connection, wp_code reason);
