/* Segments' names, and the bytes of a ticket. docs/shm.md has the layout. */
#include "shm.h"

#include <errno.h>
#include <string.h>
#include <sys/random.h>

enum {
    FILE_TICKET_LENGTH = 17,
    MEMFD_TICKET_LENGTH = 32
};

static const char digits[] = "0123456789abcdef";

moor_status_t nonce_create(nonce_t *nonce)
{
    while (getrandom(nonce, sizeof *nonce, 0) < 0)
        if (errno != EINTR)
            return fail_call(errno, "get", "random bytes for a segment's name");
    return MOOR_SUCCESS;
}

name_t name_of(const nonce_t *nonce)
{
    name_t name = {NAME_PREFIX};
    char *next = name.text + strlen(NAME_PREFIX);
    for (size_t i = 0; i < sizeof *nonce; i++) {
        *next++ = digits[nonce->bytes[i] >> 4];
        *next++ = digits[nonce->bytes[i] & 15];
    }
    return name;
}

bool name_parse(const char *text, nonce_t *nonce)
{
    if (strncmp(text, NAME_PREFIX, strlen(NAME_PREFIX)) != 0)
        return false;
    text += strlen(NAME_PREFIX);
    if (strspn(text, digits) != 2 * sizeof *nonce || text[2 * sizeof *nonce])
        return false;
    for (size_t i = 0; i < sizeof *nonce; i++, text += 2)
        nonce->bytes[i] =
            (uint8_t)((strchr(digits, text[0]) - digits) << 4 | (strchr(digits, text[1]) - digits));
    return true;
}

static void put(uint8_t **next, uint32_t number, unsigned width)
{
    for (unsigned i = 0; i < width; i++)
        *(*next)++ = (uint8_t)(number >> 8 * i);
}

static uint32_t take(const uint8_t **next, unsigned width)
{
    uint32_t number = 0;
    for (unsigned i = 0; i < width; i++)
        number |= (uint32_t) * (*next)++ << 8 * i;
    return number;
}

void ticket_write(const ticket_t *ticket, moor_ticket_t *written)
{
    uint8_t *next = written->bytes;
    put(&next, ticket->backing, 1);
    next = mempcpy(next, &ticket->nonce, sizeof ticket->nonce);
    put(&next, ticket->owner.boot, 4);
    if (ticket->backing == BACKING_MEMFD) {
        put(&next, ticket->owner.pid_namespace, 4);
        put(&next, ticket->owner.pid, 3); /* Linux's pids have 22 bits */
        put(&next, ticket->owner.started, 4);
        put(&next, ticket->fd, 4);
    }
    written->length = (size_t)(next - written->bytes);
}

moor_status_t ticket_read(const moor_ticket_t *written, ticket_t *ticket)
{
    const uint8_t *next = written->bytes;
    uint32_t format = written->length ? take(&next, 1) : BACKING_MEMFD;
    if (format != BACKING_MEMFD && format != BACKING_FILE)
        return moor_fail(MOOR_ERR_MISMATCH, "its ticket has format %u, which this version does not know",
                         format);
    if (written->length != (format == BACKING_MEMFD ? MEMFD_TICKET_LENGTH : FILE_TICKET_LENGTH))
        return moor_fail(MOOR_ERR_BAD_PARAM, "its ticket has the wrong length, %zu bytes", written->length);
    *ticket = (ticket_t){.backing = (backing_t)format};
    memcpy(&ticket->nonce, next, sizeof ticket->nonce);
    next += sizeof ticket->nonce;
    ticket->owner.boot = take(&next, 4);
    if (format == BACKING_MEMFD) {
        ticket->owner.pid_namespace = take(&next, 4);
        ticket->owner.pid = take(&next, 3);
        ticket->owner.started = take(&next, 4);
        ticket->fd = take(&next, 4);
    }
    return MOOR_SUCCESS;
}
