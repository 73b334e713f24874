/* Makes the allocations, mappings, pins and unpins that Moor asks for fail. */
#ifndef TEST_FAULTS_INJECT_H
#define TEST_FAULTS_INJECT_H

#include "support.h"

/* A point is one request that could fail. */
typedef struct faults {
    long first;       /* the point that fails, from 1; 0 is none */
    bool lasts;       /* so do the later ones, until the call ends */
    long points;      /* passed so far */
    const char *kind; /* of the first, once it has failed */
} faults_t;

extern faults_t faults;

/* Only this thread's requests between the two are points. The second tells whether any failed. */
void inject_begin(void);
bool inject_end(void);

/* The fake device, with a point in pin and in unpin. */
extern const moor_mpool_ops_t faulty_ops;

/* The blocks from malloc and its kin that the process has not freed. */
long live_blocks(void);

#endif
