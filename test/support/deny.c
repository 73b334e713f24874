/* deny CALL COMMAND...: runs a command on a host that refuses one system call, as containers do. */
#include "support.h"

#include <sys/syscall.h>

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        long number;
    } calls[] = {{"io_uring_setup", 425}, {"userfaultfd", SYS_userfaultfd}, {"membarrier", SYS_membarrier}};
    for (size_t i = 0; argc > 2 && i < COUNT_OF(calls); i++)
        if (strcmp(argv[1], calls[i].name) == 0 && deny_system_call(calls[i].number, EPERM))
            execvp(argv[2], argv + 2);
    fprintf(stderr, "deny: can't deny that call, or can't run the command\n");
    return 125;
}
