#include "pool.h"

#include <sched.h>
#include <signal.h>
#include <string.h>

#include "integers.h"

#include "cores.h"
#include "process.h"

enum { STACK_BYTES = 4 << 20 };  // with the scratch, and the program's thread-local storage

// A thread looks for news this many seconds before it sleeps. The next launch of a call mostly comes sooner than a
// sleeper could wake.
static const double patience = 1e-4;

// A job while its caller works on it.
typedef struct posting {
    struct posting *next;
    const teamla_job *job;
    _Atomic int64_t taken;    // tasks
    _Atomic int64_t helping;  // threads
} posting;

static struct {
    pthread_mutex_t lock;  // for every change, but to `taken`
    pthread_cond_t posted, helped;
    posting *postings;
    _Atomic int64_t posts;  // ever made
    _Atomic int64_t busy;   // callers and helpers that are in a job
    int64_t alert, asleep;  // helpers that are not
    int64_t wanted, cores;  // the helpers and cores of the last job that took any, by which they stay alert
    int64_t users, started;
    intptr_t era;  // a helper ends when this has changed
    pthread_t threads[MOST_THREADS];
} pool = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER};

// A child has none of its parent's other threads, and starts helpers of its own.
static void forget_threads(void) {
    pthread_mutex_init(&pool.lock, NULL);
    pthread_cond_init(&pool.posted, NULL);
    pthread_cond_init(&pool.helped, NULL);
    pool.postings = NULL;
    pool.busy = pool.alert = pool.asleep = pool.started = 0;
}

__attribute__((constructor)) static void watch_for_forks(void) { pthread_atfork(NULL, NULL, forget_threads); }

static bool run_next_task(posting *p, void *scratch) {
    const int64_t task = p->taken++;
    if (task < p->job->tasks) p->job->run(p->job->argument, task, scratch);
    return task < p->job->tasks;
}

// Waits a little, without the lock, for the value to change. Returns whether it did.
static bool watch(const _Atomic int64_t *value) {
    const int64_t old = *value;
    pthread_mutex_unlock(&pool.lock);
    for (const double end = teamla_seconds() + patience; *value == old && teamla_seconds() < end;) sched_yield();
    pthread_mutex_lock(&pool.lock);
    return *value != old;
}

// Helpers

static int64_t vacancies(const posting *p) {
    const int64_t seats = p->job->helpers - p->helping, cores = p->job->cores - pool.busy;
    const int64_t spare_tasks = p->job->tasks - (p->taken > 0 ? p->taken : 1);  // the caller takes the first
    return least(least(seats, cores), spare_tasks);
}

static posting *find_vacancy(void) {
    posting *p = pool.postings;
    while (p && vacancies(p) <= 0) p = p->next;
    return p;
}

// It leaves early if more callers have come, who need the cores.
static void help_with(posting *p, void *scratch) {
    p->helping++;
    pool.busy++;
    pthread_mutex_unlock(&pool.lock);
    while (pool.busy <= p->job->cores && run_next_task(p, scratch)) continue;
    pthread_mutex_lock(&pool.lock);
    pool.busy--;
    if (--p->helping == 0) pthread_cond_broadcast(&pool.helped);
}

static void *help(void *era) {
    _Alignas(64) char scratch[THREAD_SCRATCH_BYTES];
    bool had_news = true;
    pthread_mutex_lock(&pool.lock);
    while (pool.era == (intptr_t)era) {
        posting *p = find_vacancy();
        if (p) {
            help_with(p, scratch);
            had_news = true;
        } else if (had_news && pool.alert < pool.wanted && pool.busy + pool.alert < pool.cores) {
            pool.alert++;
            had_news = watch(&pool.posts);
            pool.alert--;
        } else {
            pool.asleep++;
            pthread_cond_wait(&pool.posted, &pool.lock);
            pool.asleep--;
            had_news = true;
        }
    }
    pthread_mutex_unlock(&pool.lock);
    return NULL;
}

// The program's signals go to its own threads, but for the faults of a helper itself.
static bool start_helper(void) {
    sigset_t blocked, callers;
    sigfillset(&blocked);
    const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE};
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++) sigdelset(&blocked, faults[i]);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_sigmask(SIG_SETMASK, &blocked, &callers);
    const bool started = pthread_create(&pool.threads[pool.started], &attributes, help, (void *)pool.era) == 0;
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    pthread_attr_destroy(&attributes);
    if (started) pthread_setname_np(pool.threads[pool.started++], "teamla");
    return started;
}

static void recruit(const posting *p) {
    int64_t wanted = vacancies(p) - pool.alert;
    for (int64_t woken = 0; wanted > 0 && woken < pool.asleep; woken++, wanted--) pthread_cond_signal(&pool.posted);
    while (wanted-- > 0 && pool.started < p->job->cores - 1 && start_helper()) continue;
}

// Callers

static void withdraw(const posting *p) {
    posting **link = &pool.postings;
    while (*link != p) link = &(*link)->next;
    *link = p->next;
}

void teamla_share_job(const teamla_job *job, void *scratch) {
    pthread_mutex_lock(&pool.lock);
    posting p = {pool.postings, job};
    pool.postings = &p;
    pool.busy++;
    if (job->helpers > 0) {
        pool.posts++;
        pool.wanted = job->helpers;
        pool.cores = job->cores;
    }
    recruit(&p);
    pthread_mutex_unlock(&pool.lock);

    while (run_next_task(&p, scratch)) continue;

    pthread_mutex_lock(&pool.lock);
    withdraw(&p);
    pool.busy--;
    const posting *other = find_vacancy();  // for the core that is now free
    if (other) recruit(other);
    while (p.helping > 0 && watch(&p.helping)) continue;
    while (p.helping > 0) pthread_cond_wait(&pool.helped, &pool.lock);
    pthread_mutex_unlock(&pool.lock);
}

void teamla_retain_pool(void) {
    pthread_mutex_lock(&pool.lock);
    pool.users++;
    pthread_mutex_unlock(&pool.lock);
}

void teamla_release_pool(void) {
    pthread_t ending[MOST_THREADS];
    int64_t count = 0;
    pthread_mutex_lock(&pool.lock);
    if (--pool.users == 0) {
        count = pool.started;
        memcpy(ending, pool.threads, (size_t)count * sizeof *ending);
        pool.started = 0;
        pool.era++;
        pool.posts++;
        pthread_cond_broadcast(&pool.posted);
    }
    pthread_mutex_unlock(&pool.lock);
    for (int64_t i = 0; i < count; i++) pthread_join(ending[i], NULL);
}
