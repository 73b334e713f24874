/* Ends a run that hangs, and says where each thread is. A hung thread may hold malloc's or stdio's lock. */
#include "stress.h"

#include <execinfo.h>
#include <fcntl.h>
#include <sys/syscall.h>

/* It counts its own ticks, so a stopped or starved process is not taken for a hung one. */
enum {
    TICK_MICROSECONDS = 50000,
    PATIENCE_TICKS = 1200
};

trail_t trails[1 + WORKERS];
static pthread_t watchdog;
static atomic_bool dismissed;

static void print_stack(int signal)
{
    void *frames[32];
    backtrace_symbols_fd(frames, backtrace(frames, COUNT_OF(frames)), STDERR_FILENO);
}

static void describe(const trail_t *trail)
{
    const char *place = trail->place;
    if (!place)
        return;
    char text[256], channel[64] = "";
    snprintf(text, sizeof text, "/proc/self/task/%d/wchan", trail->tid);
    int file = open(text, O_RDONLY);
    if (file >= 0 && read(file, channel, sizeof channel - 1) >= 0)
        close(file);
    snprintf(text, sizeof text, "thread %d: %s; in the kernel: %s\n", trail->tid, place, channel);
    require(write(STDERR_FILENO, text, strlen(text)) > 0);
    syscall(SYS_tgkill, getpid(), trail->tid, SIGUSR2);
    usleep(4 * TICK_MICROSECONDS);
}

static _Noreturn void report_hang(const trail_t *hung)
{
    const char *place = hung->place;
    for (size_t i = 0; i < COUNT_OF(trails); i++)
        describe(&trails[i]);
    give_up("a hang: thread %d has been a minute at this: %s", hung->tid, place);
}

static void *keep_watch(void *unused)
{
    unsigned long seen[COUNT_OF(trails)] = {0}, still[COUNT_OF(trails)] = {0};
    while (!dismissed) {
        usleep(TICK_MICROSECONDS);
        for (size_t i = 0; i < COUNT_OF(trails); i++) {
            unsigned long moves = trails[i].moves;
            still[i] = trails[i].place && moves == seen[i] ? still[i] + 1 : 0;
            seen[i] = moves;
            if (still[i] == PATIENCE_TICKS)
                report_hang(&trails[i]);
        }
    }
    return NULL;
}

void start_watchdog(void)
{
    void *frame;
    backtrace(&frame, 1); /* the first call loads a library */
    sigaction(SIGUSR2, &(struct sigaction){.sa_handler = print_stack, .sa_flags = SA_RESTART}, NULL);
    require(pthread_create(&watchdog, NULL, keep_watch, NULL) == 0);
}

void stop_watchdog(void)
{
    dismissed = true;
    pthread_join(watchdog, NULL);
}
