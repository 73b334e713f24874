/* What the CUDA tests share. They play the program, and call whichever libcuda.so.1 the loader finds. */
#ifndef TEST_CUDA_SUITE_H
#define TEST_CUDA_SUITE_H

#include "support.h"

#include <moor/cuda.h>

#include <cuda.h>

/* Calls the driver by the name that cuda.h gives the function. */
#define QUOTE(name) #name
#define CU(name, ...) ((__typeof__(name) *)driver_symbol(QUOTE(name)))(__VA_ARGS__)
#define MUST(name, ...) require(CU(name, __VA_ARGS__) == CUDA_SUCCESS)
void *driver_symbol(const char *name);

/* A test that starts with GPU 0's primary context current. It must leave that so, and leak nothing in the
 * fake. */
#define GPU_TEST(name) cmocka_unit_test_setup_teardown(name, start_gpu, stop_gpu)
int start_gpu(void **state);
int stop_gpu(void **state);

enum {
    MIB = 1 << 20
};

/* Without a driver, it ends the program as skipped. */
void load_driver(void);

bool driver_is_fake(void);
CUcontext current_context(void);
moor_mpool_t *cuda_pool(const char *hints);
moor_reg_t *hold(moor_mpool_t *pool, const void *addr, size_t length, uint32_t flags);

char *gpu_alloc(size_t length);
void gpu_free(void *base);
void gpu_store(void *addr, int value);
int gpu_load(const void *addr);

/* Frees and allocates again, which drivers do at the same address. */
void gpu_replace(char *base, size_t length);

/* An attribute that is a number; 0 for memory that the driver does not know. */
uint64_t attribute_of(const void *addr, CUpointer_attribute name);
bool is_locked(const void *addr);

int run_host_tests(void);
int run_flag_tests(void);
int run_key_tests(void);

/* The other process of the tests of keys. */
int run_exporter(void);

#endif
