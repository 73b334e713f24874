test_programs += %D%/params
