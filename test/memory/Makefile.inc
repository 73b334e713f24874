test_programs += %D%/subscribers
