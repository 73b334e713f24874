# No test reads the developer's parameter files, or the site's.
AM_TESTS_ENVIRONMENT += export MOOR_MCA_mca_base_param_files=none;

test_programs += %D%/params
