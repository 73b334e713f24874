/* The base lock. */
#include "base/lock.h"

#include "base/error.h"

#include <pthread.h>

/* A recursive pthread mutex knows its owner by thread id, which a fork changes. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local unsigned depth;
static int owner_cancel_state;
static bool is_running;

void base_lock(void)
{
    if (depth++ > 0)
        return;
    int state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state); /* its holders open files */
    pthread_mutex_lock(&mutex);
    owner_cancel_state = state;
}

void base_unlock(void)
{
    if (--depth > 0)
        return;
    int state = owner_cancel_state;
    pthread_mutex_unlock(&mutex);
    pthread_setcancelstate(state, NULL);
}

void base_set_running(bool running)
{
    is_running = running;
}

bool base_is_running(void)
{
    return is_running;
}

moor_status_t base_enter(void)
{
    base_lock();
    if (is_running)
        return MOOR_SUCCESS;
    base_unlock();
    return fail_literal(MOOR_ERR_BAD_PARAM, "Moor is not started; call moor_init first");
}
