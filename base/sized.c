/* Structs that start with their size, so that either side may be the newer. */
#include "base/sized.h"

#include "base/error.h"

#include <string.h>

/* No struct will grow this far, so a larger size was never set. */
enum {
    SIZE_LIMIT = 4096
};

void sized_read(void *ours, size_t our_size, const void *theirs, size_t their_size)
{
    memset(ours, 0, our_size);
    memcpy(ours, theirs, our_size < their_size ? our_size : their_size);
}

moor_status_t sized_write(void *theirs, const void *ours, size_t our_size)
{
    if (!theirs)
        return fail_null("info");
    size_t size = *(const size_t *)theirs;
    if (size <= sizeof size || size > SIZE_LIMIT)
        return moor_fail(MOOR_ERR_BAD_PARAM, "info->size is %zu; set it to sizeof *info", size);
    size_t shared = size < our_size ? size : our_size;
    memcpy((char *)theirs + sizeof size, (const char *)ours + sizeof size, shared - sizeof size);
    return MOOR_SUCCESS;
}
