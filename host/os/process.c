#include "process.h"

#include <time.h>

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

void teamla_note_drivers(void) { drivers_started = true; }
bool teamla_drivers_are_lost(void) { return drivers_lost; }

void teamla_init_mutex(teamla_mutex *mutex) {
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_ERRORCHECK);
    pthread_mutex_init(&mutex->mutex, &attributes);
    pthread_mutexattr_destroy(&attributes);
    atomic_init(&mutex->generation, generation);
}

// No thread of a child locks the mutex before one has found it free. So if it is not, the fork caught it locked.
teamla_locking teamla_lock_mutex(teamla_mutex *mutex) {
    if (mutex->generation != generation) {
        pthread_mutex_lock(&inheriting);
        if (mutex->generation != generation && pthread_mutex_trylock(&mutex->mutex) == 0) {
            mutex->generation = generation;
            pthread_mutex_unlock(&mutex->mutex);
        }
        pthread_mutex_unlock(&inheriting);
        if (mutex->generation != generation) return ABANDONED;
    }
    return pthread_mutex_lock(&mutex->mutex) == 0 ? LOCKED : HELD_BY_THIS_THREAD;
}

void teamla_unlock_mutex(teamla_mutex *mutex) { pthread_mutex_unlock(&mutex->mutex); }
void teamla_destroy_mutex(teamla_mutex *mutex) { pthread_mutex_destroy(&mutex->mutex); }

double teamla_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
