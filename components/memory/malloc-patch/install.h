/* Puts the patches in, and keeps them in beside other patchers. */
#ifndef MALLOC_PATCH_INSTALL_H
#define MALLOC_PATCH_INSTALL_H

#include "patch.h"

/* Patches every releasing call in libc and the loader, or nothing. */
moor_status_t install(void);

/* Makes an mprotect, and if that ends another's change to libc, patches anew. It runs in hook context. */
long install_protect(const moor_call_t *call);

/* Fails, with the reason, while a later change to libc has left a call without a patch. */
moor_status_t install_status(void);

#endif
