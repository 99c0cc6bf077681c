// The stand-in's streams and events. What the default stream must wait for, or holds up, runs at once.
#include <stdlib.h>
#include <string.h>

#include "cuda.h"

enum { PER_THREAD_HANDLE = 2 };  // 0 and 1 are the default stream
enum { CU_EVENT_DISABLE_TIMING = 2 };

typedef struct command {
    struct command *next;
    void (*run)(void *what);
    _Alignas(16) char what[];
} command;

typedef struct cuda_stream {
    struct cuda_stream *next;
    cuda_context *context;  // NULL for those that each context has
    bool is_non_blocking, is_capturing, was_polled;
    command *first, *last;
    int64_t given, done;  // commands
} cuda_stream;

typedef struct {
    cuda_stream *stream;  // or NULL before it is recorded
    int64_t after;
    bool is_timed;
    uint64_t time;  // in ns
} cuda_event;

// None is ever freed, so that events can outlive them.
static cuda_stream per_thread, default_stream = {&per_thread}, *streams = &default_stream;

static cuda_stream *stream_at(void *handle) {
    if ((uintptr_t)handle > PER_THREAD_HANDLE) return handle;
    return (uintptr_t)handle == PER_THREAD_HANDLE ? &per_thread : &default_stream;
}

static void run_until(cuda_stream *s, int64_t count) {
    while (s->done < count) {
        command *c = s->first;
        s->first = c->next;
        s->done++;
        c->run(c->what);
        free(c);
    }
}

// The default stream keeps order with each other one that is blocking.
static void finish_what_blocks(const cuda_stream *s) {
    for (cuda_stream *other = streams; other; other = other->next)
        if (!s->is_non_blocking && !other->is_non_blocking && (s == &default_stream) != (other == &default_stream))
            run_until(other, other->given);
}

int enqueue(void *stream, void (*run)(void *what), const void *what, size_t bytes) {
    cuda_stream *s = stream_at(stream);
    if (s->context && s->context != current_context()) return CUDA_ERROR_INVALID_CONTEXT;
    finish_what_blocks(s);
    command *c = allocate(1, sizeof *c + bytes);
    c->run = run;
    memcpy(c->what, what, bytes);
    s->last = *(s->first ? &s->last->next : &s->first) = c;
    s->given++;
    s->was_polled = false;
    return CUDA_SUCCESS;
}

void finish_stream(void *stream) {
    cuda_stream *s = stream_at(stream);
    finish_what_blocks(s);
    run_until(s, s->given);
}

void finish_all_streams(void) {
    for (cuda_stream *s = streams; s; s = s->next) run_until(s, s->given);
}

EXPORT(cuStreamCreate, void **stream, unsigned flags) {
    IN_A_CONTEXT;
    cuda_stream *s = *stream = allocate(1, sizeof *s);
    *s = (cuda_stream){streams, current_context(), flags & CU_STREAM_NON_BLOCKING};
    streams = s;
    return CUDA_SUCCESS;
}

EXPORT(cuStreamSynchronize, void *stream) {
    IN_A_CONTEXT;
    if (stream_at(stream)->is_capturing) stop("a stream was waited for while it was captured");
    finish_stream(stream);
    return CUDA_SUCCESS;
}

EXPORT(cuStreamDestroy_v2, void *stream) {
    static cuda_context none;
    EXCLUSIVE;
    finish_stream(stream);
    stream_at(stream)->context = &none;
    return CUDA_SUCCESS;
}

// Whoever asks twice is taken to be waiting.
EXPORT(cuStreamQuery, void *stream) {
    EXCLUSIVE;
    cuda_stream *s = stream_at(stream);
    if (s->was_polled) finish_stream(stream);
    s->was_polled = true;
    return s->first ? CUDA_ERROR_NOT_READY : CUDA_SUCCESS;
}

EXPORT(cuStreamGetCtx, void *stream, void **context) {
    EXCLUSIVE;
    *context = stream_at(stream)->context ? stream_at(stream)->context : current_context();
    return *context ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
}

// There are no graphs: captured work stays in its stream.
EXPORT(cuStreamBeginCapture_v2, void *stream, int mode) {
    IN_A_CONTEXT;
    stream_at(stream)->is_capturing = true;
    return CUDA_SUCCESS;
}

EXPORT(cuStreamEndCapture, void *stream, void **graph) {
    IN_A_CONTEXT;
    stream_at(stream)->is_capturing = false;
    *graph = NULL;
    return CUDA_SUCCESS;
}

EXPORT(cuStreamIsCapturing, void *stream, int *status) {
    IN_A_CONTEXT;
    *status = stream_at(stream)->is_capturing;
    return CUDA_SUCCESS;
}

EXPORT(cuEventCreate, void **event, unsigned flags) {
    IN_A_CONTEXT;
    cuda_event *e = *event = allocate(1, sizeof *e);
    e->is_timed = !(flags & CU_EVENT_DISABLE_TIMING);
    return CUDA_SUCCESS;
}

static void note_time(void *event) { (*(cuda_event **)event)->time = read_timer(); }

EXPORT(cuEventRecord, void *event, void *stream) {
    IN_A_CONTEXT;
    cuda_stream *s = stream_at(stream);
    finish_what_blocks(s);
    cuda_event *e = event;
    const int code = e->is_timed ? enqueue(stream, note_time, &event, sizeof event) : CUDA_SUCCESS;
    *e = (cuda_event){s, s->given, e->is_timed};
    return code;
}

EXPORT(cuEventElapsedTime, float *milliseconds, void *start, void *end) {
    EXCLUSIVE;
    const cuda_event *first = start, *last = end;
    if (!first->is_timed || !last->is_timed || !first->stream || !last->stream) return CUDA_ERROR_INVALID_HANDLE;
    if (!first->time || !last->time) return CUDA_ERROR_NOT_READY;
    *milliseconds = (float)(1e-6 * ((double)last->time - (double)first->time));
    return CUDA_SUCCESS;
}

static void reach_event(void *event) {
    const cuda_event *e = event;
    if (e->stream) run_until(e->stream, e->after);
}

EXPORT(cuEventSynchronize, void *event) {
    EXCLUSIVE;
    reach_event(event);
    return CUDA_SUCCESS;
}

EXPORT(cuStreamWaitEvent, void *stream, void *event, unsigned flags) {
    IN_A_CONTEXT;
    return enqueue(stream, reach_event, event, sizeof(cuda_event));
}

// Unlike a stream's query, this never lets time pass.
EXPORT(cuEventQuery, void *event) {
    EXCLUSIVE;
    const cuda_event *e = event;
    return e->stream && e->stream->done < e->after ? CUDA_ERROR_NOT_READY : CUDA_SUCCESS;
}

// A stream may still have to note a timed one's time.
EXPORT(cuEventDestroy_v2, void *event) {
    if (!((cuda_event *)event)->is_timed) free(event);
    return CUDA_SUCCESS;
}
