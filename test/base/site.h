/* A scratch folder that stands in for HOME and for sysconfdir, and a look at the parameters. */
#ifndef TEST_SITE_H
#define TEST_SITE_H

#include "support.h"

/* The scratch folder is the working one. */
#define USER_FILE ".moor/mca-params.conf"
#define SITE_FILE "moor-mca-params.conf"
#define OVERRIDE_FILE "moor-mca-params-override.conf"

/* A test that starts in an empty folder, with Moor stopped. */
#define SITE_TEST(name) cmocka_unit_test_setup_teardown(name, enter_site, leave_site)
int enter_site(void **state);
int leave_site(void **state);

/* The working folder that the program started in. */
const char *build_folder(void);

void write_bytes(const char *path, const void *bytes, size_t length);
void write_text(const char *path, const char *text);

/* Stops Moor if it runs, and starts it. */
moor_status_t restart(void);

/* Restarts, which must succeed, and gives the warnings. */
const char *warnings_of_restart(void);

/* The strings last until the next call. */
const moor_param_info_t *param(const char *name);

#endif
