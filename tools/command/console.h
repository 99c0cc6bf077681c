// What the command says on standard error: progress, and why it stops.
#ifndef TEAMLA_COMMAND_CONSOLE_H
#define TEAMLA_COMMAND_CONSOLE_H

#include <teamla/teamla.h>

enum { STATUS_FAILED = 1, STATUS_BAD_INPUT = 2 };

__attribute__((format(printf, 2, 3))) _Noreturn void quit(int status, const char *format, ...);
// Quits with the library's message unless the call succeeded.
void require(tla_status status);

double seconds_now(void);

// On a terminal, once the run is a second old, keeps a line with the activity, the share done and the time.
// `activity` must last until it is replaced; a total below 2 shows no share.
void show_progress(const char *activity, int64_t done, int64_t total);
// Call this before printing anything.
void hide_progress(void);

#endif
