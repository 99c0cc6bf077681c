#include "process.h"

#include "error.h"

teamla_visit teamla_enter(const char *function) {
    teamla_visit visit = {function};
    fegetenv(&visit.callers);
    fesetenv(FE_DFL_ENV);
    return visit;
}

tla_status teamla_leave(const teamla_visit *visit, tla_status status) {
    fesetenv(&visit->callers);
    return teamla_blame(visit->function, status);
}

static atomic_bool drivers_started;

// Only a fork changes these, while the child has one thread.
static bool drivers_lost;
static int generation;
static pthread_mutex_t inheriting = PTHREAD_MUTEX_INITIALIZER;

static void note_fork(void) {
    drivers_lost = drivers_started;
    generation++;
    pthread_mutex_init(&inheriting, NULL);
}

__attribute__((constructor)) static void watch_for_forks(void) { pthread_atfork(NULL, NULL, note_fork); }

bool teamla_drivers_are_lost(void) { return drivers_lost; }

tla_status teamla_claim_drivers(void) {
    if (drivers_lost)
        return FAIL(TLA_UNSUPPORTED,
                    "this process was forked after OpenCL had started, and no driver survives that. Open the device "
                    "\"host\", fork before the first use of OpenCL, or start a new program (in Python's "
                    "multiprocessing, by \"spawn\")");
    if (!drivers_started) drivers_started = true;
    return TLA_OK;
}

void teamla_init_mutex(teamla_mutex *mutex) {
    pthread_mutex_init(&mutex->mutex, NULL);
    atomic_init(&mutex->generation, generation);
}

// No thread of a child locks the mutex before one has found it free. So if it is not, the fork caught it locked.
bool teamla_lock_mutex(teamla_mutex *mutex) {
    if (mutex->generation != generation) {
        pthread_mutex_lock(&inheriting);
        if (mutex->generation != generation && pthread_mutex_trylock(&mutex->mutex) == 0) {
            mutex->generation = generation;
            pthread_mutex_unlock(&mutex->mutex);
        }
        pthread_mutex_unlock(&inheriting);
        if (mutex->generation != generation) return false;
    }
    pthread_mutex_lock(&mutex->mutex);
    return true;
}
