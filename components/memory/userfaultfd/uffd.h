/*
 * What the files of the userfaultfd component share.
 *
 * A thread that releases registered memory sleeps until the monitor has read its event, so the monitor waits
 * for no one. It tells the pools, and writes a journal. The courier reads that for the subscribers, and
 * whoever holds the mutex reads it for the books.
 */
#ifndef UFFD_H
#define UFFD_H

#include <moor/component.h>

#include <errno.h>
#include <linux/userfaultfd.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define COUNT_OF(array) (sizeof(array) / sizeof(array)[0])

typedef struct span {
    uintptr_t start, end;
} span_t;

#define EVERYTHING ((span_t){0, -(uintptr_t)getpagesize()})

/* component.c */

extern const moor_memory_core_t *core;

/* A system call that no hook or sanitizer sees, and that is no cancellation point. It gives -errno. */
#define CALL(number, ...) core->raw_call(&(moor_call_t){(number), {__VA_ARGS__}, {0}})

static inline void report(span_t span, uint32_t how)
{
    core->report(span.start, span.end - span.start, how);
}

/* The courier's chore. It gives false if it should be tried again later. */
bool component_tidy(void);

/* descriptors.c */

/* A descriptor, and enough to tell whether the program has closed it. All zero is none. */
typedef struct descriptor {
    int fd;
    uint64_t device, inode;
} descriptor_t;

descriptor_t descriptor_adopt(int fd);
bool descriptor_is_ours(const descriptor_t *descriptor);
void descriptor_close(descriptor_t *descriptor);

/* kernel.c */

/* It needs no core. */
moor_status_t kernel_open(int *fd);

/* These give 0 or -errno. */
long kernel_register(int fd, span_t span);
long kernel_register_shared(int fd, span_t span);
long kernel_unregister(int fd, span_t span);

/* Gives -EAGAIN while a release is under way, and -EINVAL while none is. */
long kernel_probe(int fd);

/* threads.c */

moor_status_t thread_start(pthread_t *thread, void *(*body)(void *context), void *context);
void thread_join(pthread_t thread);

/* One step of a wait; *tries starts at 0. */
void thread_pause(unsigned *tries);

/* suspects.c */

/* The threads that have not been seen outside madvise since suspects_list(). These need the mutex. */
bool suspects_list(void);
bool suspects_remain(void);

/* trial.c */

moor_status_t trial_run(int fd);

/* journal.c */

typedef enum {
    CHANGE_UNMAPPED,
    CHANGE_REMOVED,  /* its pages are about to go */
    CHANGE_LEFT,     /* mremap took its pages */
    CHANGE_ARRIVED,  /* mremap brought a registration here */
    CHANGE_FORGOTTEN /* the reader fell behind, so any of those, anywhere */
} change_kind_t;

typedef struct change {
    change_kind_t kind;
    span_t span;
} change_t;

void journal_append(change_kind_t kind, span_t span);
uint64_t journal_end(void);

/* Gives the change at *position and moves past it; false at the end. */
bool journal_read(uint64_t *position, change_t *change);

/* monitor.c */

moor_status_t monitor_start(int fd);
void monitor_stop(void);
long monitor_thread_id(void);
bool monitor_is_caller(void);

/* Returns once past releases have reached the pools and the journal; false if fd is no userfaultfd. */
bool monitor_sync(int fd);

/* courier.c */

moor_status_t courier_start(void);
void courier_stop(void);
void courier_wake(void);
void courier_ask_to_tidy(void);

/* Returns once the journal has reached the subscribers. */
void courier_sync(void);

/* Whether this thread is the courier, and is outside any callback. */
bool courier_is_idle(long thread_id);

/* spans.c */

/* Addresses, as spans in order. A full set errs by holding more than it was given. */
typedef struct spans {
    size_t count;
    span_t at[2048];
} spans_t;

void spans_add(spans_t *set, span_t span);
void spans_remove(spans_t *set, span_t span);
bool spans_overlap(const spans_t *set, span_t span);

/* The index of the first span that ends after the address, or count. */
size_t spans_find(const spans_t *set, uintptr_t address);

/* The rest needs the mutex. */

/* removals.c */

void removals_reset(void);
void removals_note(change_t change);

/* Whether an madvise that has been reported may yet drop pages here. Only the first looks at the threads. */
bool removals_threaten(span_t span);
bool removals_overlap(span_t span);
void removals_settle(void);

/* mappings.c */

void mappings_open(void);
void mappings_close(void);
bool mapping_is_private_anonymous(const moor_mapping_t *mapping);

/* Widens pages to whole mappings, or says why they are not all private anonymous memory. */
moor_status_t mappings_around(span_t pages, span_t *whole);

/* A limit of 0 is the default. */
moor_status_t mappings_set_budget(uint64_t limit);
moor_status_t mappings_charge(void);

/* watches.c */

typedef struct watch {
    span_t pages;
    _Atomic(struct watch *) next;
} watch_t;

/* Starts the books afresh, but for the watches. */
void watches_reset(void);
bool watches_exist(void); /* needs no mutex */
moor_status_t watches_add(int fd, watch_t *watch);
watch_t *watches_take(span_t pages);

/* Registers every watch with a new descriptor, and tells the subscribers that they may have missed it. */
void watches_renew(int fd);

/* Unregisters the mappings that no watch needs, or all. It gives false if some must wait. */
bool watches_sweep(int fd, bool all);

#endif
