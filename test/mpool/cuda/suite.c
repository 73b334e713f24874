/* The tests that run on any driver, fake or real. */
#include "suite.h"

int main(int argc, char **argv)
{
    load_driver();
    if (argc > 1)
        return run_exporter();
    printf("The driver is %s.\n", driver_is_fake() ? "the fake" : "real");
    return run_host_tests() + run_flag_tests() + run_key_tests() != 0;
}
