#define _GNU_SOURCE
#include <assert.h>
#include <ctype.h>
#include <dirent.h>
#include <dlfcn.h>
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <float.h>
#include <inttypes.h>
#include <iso646.h>
#include <limits.h>
#include <locale.h>
#include <math.h>
#include <netinet/in.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <uchar.h>
#include <unistd.h>
#include <wchar.h>
#include <wctype.h>
#include "include/show.h"

static_assert(CHAR_MIN == -128 and UINT_MAX == 4294967295, "limits");

int main(void) {
    LAYOUT(struct stat); LAYOUT(struct epoll_event); LAYOUT(struct sigaction); LAYOUT(pthread_mutex_t); LAYOUT(jmp_buf);
    LAYOUT(struct sockaddr_in6); LAYOUT(fenv_t); LAYOUT(va_list); LAYOUT(register_t); LAYOUT(mbstate_t);
    INT(PATH_MAX); INT(LLONG_MIN); TYPE(UINT_MAX); TYPE(USHRT_MAX); TYPE(SIZE_MAX); TYPE(INT64_C(1)); TYPE((bool)2);
    fprintf(stdout, "%" PRId64 " %" PRIx32 "\n", INT64_MIN, UINT32_MAX);
    errno = 0; strtol("99999999999999999999", NULL, 10); INT(errno == ERANGE);
    INT(isdigit('7') and not isalpha('7')); INT(toupper('a')); HEX(htons(0x1234)); HEX(be64toh(1)); INT(WEXITSTATUS(0x300));
    fd_set set; FD_ZERO(&set); FD_SET(70, &set); INT(FD_ISSET(70, &set)); INT(FD_ISSET(6, &set));
    int n; double x; char word[8];
    INT(sscanf("12 2.5 end", "%d %lf %7s", &n, &x, word)); assert(n == 12 && x == 2.5); TEXT(strdupa(word)); INT(wcslen(L"wide"));
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER; INT(pthread_mutex_trylock(&mutex));
#define NDEBUG
#include <assert.h>
    assert(n++ == 0); INT(n);
    return 0;
}
