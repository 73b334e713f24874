/* UCX's memory events. It patches libc as soon as it is loaded. */
#include "peer.h"

#include <stdio.h>
#include <ucm/api/ucm.h>

static peer_hear_fn *listener;

static void on_event(ucm_event_type_t type, ucm_event_t *event, void *context)
{
    (void)type, (void)context;
    listener(event->vm_unmapped.address, event->vm_unmapped.size);
}

bool peer_start(peer_hear_fn *hear)
{
    listener = hear;
    ucs_status_t status = ucm_set_event_handler(UCM_EVENT_VM_UNMAPPED, 0, on_event, NULL);
    printf("UCX: %s\n", ucs_status_string(status)); /* which also links libucs, as libucm needs */
    return status == UCS_OK;
}

void peer_stop(void)
{
    ucm_unset_event_handler(UCM_EVENT_VM_UNMAPPED, on_event, NULL);
}
