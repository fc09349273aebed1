/* Binaries by device and inode. */
#include "core/symbols/binary_cache.h"

#include <errno.h>
#include <sys/stat.h>

struct binary *binary_cache_open(struct binary_cache *cache, const char *path, enum binary_problem *problem,
                                 struct diag *diag)
{
    struct stat status;
    if (stat(path, &status) != 0) {
        *problem = errno == EACCES ? BINARY_UNREADABLE : BINARY_ABSENT;
        return NULL;
    }
    const uint64_t identity[] = {status.st_dev, status.st_ino};
    const struct slice key = {(const char *)identity, sizeof identity};
    const uint32_t id = vector_reserve(&cache->files, 1) ? strings_intern(&cache->identities, key) : NO_ID;
    *problem = BINARY_UNREADABLE;
    if (!diag_allocated(diag, id != NO_ID))
        return NULL;
    struct cached_binary *file = &cache->files.items[id];
    if (id == cache->files.count) {
        cache->files.count++;
        file->binary = binary_open(path, &file->problem, diag);
        binary_set_aside(file->binary);
    }
    *problem = file->problem;
    return file->binary;
}

void binary_cache_free(struct binary_cache *cache)
{
    for (size_t i = 0; i < cache->files.count; i++)
        binary_close(cache->files.items[i].binary);
    vector_free(&cache->files);
    strings_free(&cache->identities);
}
