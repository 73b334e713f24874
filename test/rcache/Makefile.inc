test_programs += %D%/cache %D%/limits %D%/threads
