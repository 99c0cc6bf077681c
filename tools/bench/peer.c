#include "peer.h"

#include <err.h>
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "system.h"

const char *const peer_names[PEER_KIND_COUNT] = {"openblas", "mkl", "mkl-intel", "nvidia", "none", "host"};

// A GPU's library that takes longer over one request counts as hung.
static const struct timeval gpu_patience = {.tv_sec = 30};

typedef struct {
    pid_t pid;
    int socket;
} worker;

// A library's threads contend for a lock on small matrices, so a batch goes to one single-threaded process a core. With
// fewer matrices than cores it goes to one more process, which has them all. A GPU has only that one.
struct peer {
    peer_kind kind;
    int cores;
    const char *core_type;
    uuid gpu;
    reply description;
    bool lost;
    int pinned_count;
    worker *active;
    int active_count;
    worker workers[];
};

static void become_worker(const char *program, int first_core, int cores, const char *core_type) {
    char threads[16];
    snprintf(threads, sizeof threads, "%d", cores);
    setenv("OPENBLAS_NUM_THREADS", threads, 1);
    setenv("MKL_NUM_THREADS", threads, 1);
    setenv("OMP_NUM_THREADS", threads, 1);
    // Some machines set these two, and they select slower kernels.
    unsetenv("OPENBLAS_CORETYPE");
    unsetenv("OPENBLAS_L2_SIZE");
    if (core_type) setenv("OPENBLAS_CORETYPE", core_type, 1);
    keep_to_cores(first_core, cores);
    prctl(PR_SET_PDEATHSIG, SIGKILL);  // a stopped process would not see its socket close
    execl(program, program, (char *)NULL);
    warn("%s", program);
    _exit(1);
}

typedef struct {
    char text[PATH_MAX + 32];
} path;

static path program_of(peer_kind kind) {
    char self[PATH_MAX];
    path program;
    if (!realpath("/proc/self/exe", self)) err(1, "/proc/self/exe");
    snprintf(program.text, sizeof program.text, "%s/teamla-bench-%s", dirname(self), peer_names[kind]);
    return program;
}

bool peer_is_built(peer_kind kind) {
    const path program = program_of(kind);
    return access(program.text, X_OK) == 0;
}

static worker start_worker(peer_kind kind, int first_core, int cores, const char *core_type) {
    const path program = program_of(kind);
    if (!peer_is_built(kind)) errx(2, "the peer %s was not built: there is no %s", peer_names[kind], program.text);

    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets)) err(1, "socketpair");
    const pid_t pid = fork();
    if (pid < 0) err(1, "fork");
    if (pid == 0) {
        dup2(sockets[1], STDIN_FILENO);
        become_worker(program.text, first_core, cores, core_type);
    }
    close(sockets[1]);
    if (kind == NVIDIA) setsockopt(sockets[0], SOL_SOCKET, SO_RCVTIMEO, &gpu_patience, sizeof gpu_patience);
    return (worker){pid, sockets[0]};
}

static void tell(const worker *w, const request *r) {
    send(w->socket, r, sizeof *r, MSG_NOSIGNAL);  // a worker that has gone shows in the missing reply
}

// Waits for every active worker. Wrong results add up; of other values, the largest counts.
static reply collect(peer *p, command c) {
    reply all = {0};
    for (int i = 0; i < p->active_count && !p->lost; i++) {
        reply one = {0};
        const ssize_t received = recv(p->active[i].socket, &one, sizeof one, 0);
        p->lost = received != sizeof one;
        if (p->lost)
            warnx("the peer %s %s", peer_names[p->kind], received < 0 && errno == EAGAIN ? "hangs" : "has ended");
        if (c == CHECK) one.value += all.value;
        if (one.value >= all.value) all = one;
    }
    return p->lost ? (reply){c == RUN ? INFINITY : 0} : all;
}

static reply ask(peer *p, request r) {
    for (int i = 0; i < p->active_count && !p->lost; i++) tell(&p->active[i], &r);
    return collect(p, r.command);
}

// Idle threads spin, which would take cores from us. So a process with threads runs only when it is needed.
static void signal_threaded(const peer *p, int number) {
    if (p->kind != NVIDIA && p->active == &p->workers[p->pinned_count]) kill(p->active->pid, number);
}

static reply wake_and_ask(peer *p, request r) {
    signal_threaded(p, SIGCONT);
    const reply answer = ask(p, r);
    signal_threaded(p, SIGSTOP);
    return answer;
}

static void activate(peer *p, bool pinned) {
    p->active = &p->workers[pinned ? 0 : p->pinned_count];
    p->active_count = pinned ? p->pinned_count : 1;
}

static void start_workers(peer *p) {
    p->lost = false;
    for (int core = 0; core < p->pinned_count; core++) p->workers[core] = start_worker(p->kind, core, 1, p->core_type);
    p->workers[p->pinned_count] = start_worker(p->kind, 0, p->cores, p->core_type);
    activate(p, false);
    const reply description = wake_and_ask(p, (request){.command = BEGIN, .device = p->gpu});
    if (!p->lost) p->description = description;
}

static void stop_workers(const peer *p) {
    for (int i = 0; i <= p->pinned_count; i++) {
        close(p->workers[i].socket);
        kill(p->workers[i].pid, p->lost ? SIGKILL : SIGCONT);
        waitpid(p->workers[i].pid, NULL, 0);
    }
}

peer *open_peer(peer_kind kind, int cores, const char *core_type, uuid gpu) {
    const int pinned_count = kind == NVIDIA ? 0 : cores;
    peer *p = allocate_pages(sizeof *p + (size_t)(pinned_count + 1) * sizeof(worker));
    *p = (peer){kind, cores, core_type, gpu, .pinned_count = pinned_count};
    start_workers(p);
    if (!p->lost) return p;
    close_peer(p);
    return NULL;
}

void close_peer(peer *p) {
    stop_workers(p);
    free(p);
}

const char *peer_description(const peer *p) { return p->description.text; }

bool peer_is_lost(const peer *p) { return p->lost; }

int peer_prepare(peer *p, const problem *work_to_do) {
    if (p->lost) {
        stop_workers(p);
        start_workers(p);
    }
    activate(p, p->pinned_count > 0 && work_to_do->batch >= p->pinned_count);
    signal_threaded(p, SIGCONT);
    for (int i = 0; i < p->active_count; i++) {
        request r = {.command = PREPARE, .problem = *work_to_do, .first = work_to_do->batch * i / p->active_count};
        r.problem.batch = work_to_do->batch * (i + 1) / p->active_count - r.first;
        tell(&p->active[i], &r);
    }
    const int variants = (int)collect(p, PREPARE).value;
    signal_threaded(p, SIGSTOP);
    return variants;
}

// Each worker times itself, so the peer pays nothing for being woken.
reply peer_time(peer *p, int variant, clockid_t clock) {
    signal_threaded(p, SIGCONT);
    reply answer = ask(p, (request){.command = RESTORE, .variant = variant});
    answer.value = ask(p, (request){.command = RUN, .clock = clock}).value;
    signal_threaded(p, SIGSTOP);
    return answer;
}

int64_t peer_count_wrong(peer *p) { return (int64_t)wake_and_ask(p, (request){.command = CHECK}).value; }

void peer_release(peer *p) { wake_and_ask(p, (request){.command = RELEASE}); }
