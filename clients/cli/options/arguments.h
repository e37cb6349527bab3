// A command's arguments: its own flags, the job flags and those that every command has.
#pragma once

#include "clients/cli/commands/command.h"

// Fills the session's job, options and files from the words after the command's name, up to NULL, and refuses
// files that clash. Returns false where there is nothing left to do: help was printed, or the failure is
// recorded in the session.
bool wp_arguments_parse(const wp_command *command, const char *const *words, wp_session *session);
