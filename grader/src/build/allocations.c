/* The linker sends a solution's calls of malloc, calloc and realloc here. This is compiled as C or as
   C++, by any standard, and without the preprocessor. */

typedef __typeof__(sizeof 0) size;

void perror(const char *);
void *__real_malloc(size);
void *__real_calloc(size, size);
void *__real_realloc(void *, size);

static void *reported(void *memory, size count, size each) {
    static int has_said;
    /* A size this near the top was a negative number, which is a bug and no want of memory. */
    const size negative = (size)-1 / 16 * 15;
    if (!memory && count && each && count < negative && each < negative && !has_said) {
        has_said = 1;
        perror("malloc was refused");
    }
    return memory;
}

__attribute__((used)) void *__wrap_malloc(size bytes) {
    return reported(__real_malloc(bytes), 1, bytes);
}

__attribute__((used)) void *__wrap_calloc(size count, size each) {
    return reported(__real_calloc(count, each), count, each);
}

__attribute__((used)) void *__wrap_realloc(void *old, size bytes) {
    return reported(__real_realloc(old, bytes), 1, bytes);
}
