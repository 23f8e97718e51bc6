// Functions of the system that programs often define for themselves too, as stand-ins or by chance.
// A file that sees no such declaration of its own means these.

void *malloc(...), *calloc(...), *realloc(...), *memcpy(...), *memmove(...), *memset(...), *memchr(...),
    *mmap(...), *bsearch(...);
char *strcpy(...), *strncpy(...), *strcat(...), *strchr(...), *strrchr(...), *strstr(...), *strdup(...),
    *strndup(...), *strerror(...), *strtok(...), *getenv(...), *getcwd(...), *basename(...), *dirname(...);
size_t strlen(...), strnlen(...), fread(...), fwrite(...);
long read(int, void*, size_t), write(int, void*, size_t), pread(...), pwrite(...), lseek(...), send(int, void*, size_t, int), recv(int, void*, size_t, int), getline(...),
    time(...), clock(...), random(...), strtol(...), strtoll(...);
int open(char*, int, ...), close(int), unlink(...), link(...), remove(char*), rename(char*, char*), stat(...), mkdir(...),
    access(...), pipe(...), poll(...), select(...), socket(...), connect(int, void*, int), bind(int, void*, int), listen(...),
    accept(...), shutdown(...), wait(...), kill(...), sleep(...), usleep(...), getpid(...), getopt(...),
    getopt_long(...), gettimeofday(...), clock_gettime(...), printf(...), fprintf(...), sprintf(...),
    snprintf(...), vsnprintf(...), asprintf(...), puts(...), memcmp(...), strcmp(...), strncmp(...),
    strcasecmp(...), strncasecmp(...), atoi(...), rand(...), abs(...), isatty(...);
double log(...), pow(...), round(...), floor(...), ceil(...), sqrt(...), strtod(...);
void free(...), exit(...), abort(...), assert(...), perror(...), qsort(...);
