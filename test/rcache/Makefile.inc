test_programs += %D%/cache %D%/limits %D%/overlap %D%/threads
