noinst_PROGRAMS += %D%/halo
contrib_examples_halo_halo_LDADD = libmoor.la

if HAVE_MPI
noinst_PROGRAMS += %D%/halo_mpi
contrib_examples_halo_halo_mpi_SOURCES = %D%/halo.c
contrib_examples_halo_halo_mpi_CPPFLAGS = $(AM_CPPFLAGS) $(MPI_CFLAGS) -DWITH_MPI
contrib_examples_halo_halo_mpi_LDADD = libmoor.la $(MPI_LIBS)
endif
