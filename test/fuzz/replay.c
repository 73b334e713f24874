/* Runs a fuzz target without libFuzzer: on the files named, or else on the seeds of the program's name. */
#include "fuzz.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

static void replay(const char *path)
{
    struct stat facts;
    FILE *file = fopen(path, "rb");
    printf("# %s\n", path);
    fflush(stdout);
    require(file && fstat(fileno(file), &facts) == 0);
    size_t size = (size_t)facts.st_size;
    uint8_t *data = malloc(size ? size : 1);
    require(data && fread(data, 1, size, file) == size);
    fclose(file);
    LLVMFuzzerTestOneInput(data, size);
    free(data);
}

static int replay_seeds(void)
{
    require(chdir(SEEDS) == 0 && chdir(program_invocation_short_name) == 0);
    DIR *seeds = opendir(".");
    require(seeds);
    int count = 0;
    for (const struct dirent *seed; (seed = readdir(seeds));) {
        if (seed->d_name[0] != '.') {
            replay(seed->d_name);
            count++;
        }
    }
    closedir(seeds);
    return count;
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        replay(argv[i]);
    int count = argc > 1 ? argc - 1 : replay_seeds();
    require(count > 0);
    printf("ok - %s holds for %d inputs\n", program_invocation_short_name, count);
    return 0;
}
