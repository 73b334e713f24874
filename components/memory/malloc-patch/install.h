/* Puts the patches in, and keeps them in beside other patchers. */
#ifndef MALLOC_PATCH_INSTALL_H
#define MALLOC_PATCH_INSTALL_H

#include "patch.h"

/* Patches every releasing call in libc and the loader, or nothing. */
moor_status_t install(void);

/* If this range has code of libc, patches what has changed there. It runs in hook context. */
void install_renew(uintptr_t start, size_t length);

/* Fails, with the reason, while a later change to libc has left a call without a patch. */
moor_status_t install_status(void);

#endif
