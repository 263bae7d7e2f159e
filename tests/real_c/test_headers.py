"""The standard headers and the common POSIX ones compile, alone and together."""

from pathlib import Path

import pytest

from tools import SIC_CC, CommandError, assert_same_as_gcc, run

# All of C17's but complex.h, stdatomic.h and threads.h. tgmath.h is added by each test.
STANDARD = """assert ctype errno fenv float inttypes iso646 limits locale math setjmp signal stdalign stdarg stdbool
stddef stdint stdio stdlib stdnoreturn string time uchar wchar wctype""".split()

POSIX = """aio alloca arpa/inet byteswap dirent dlfcn elf endian err fcntl fnmatch ftw getopt glob grp iconv ifaddrs
langinfo libgen malloc memory mqueue net/if netdb netinet/in netinet/tcp poll pthread pwd regex sched search semaphore
spawn strings sys/epoll sys/file sys/ioctl sys/ipc sys/mman sys/msg sys/param sys/random sys/resource sys/select sys/sem
sys/shm sys/socket sys/stat sys/statvfs sys/syscall sys/time sys/times sys/types sys/uio sys/un sys/utsname sys/wait
syslog termios ucontext unistd utime wordexp""".split()

# glibc's headers hold more inline functions when optimising, and more again when fortified.
MODES = ["", "-D_GNU_SOURCE", "-std=c99", "-std=c99 -D_GNU_SOURCE", "-O2 -D_GNU_SOURCE -D_FORTIFY_SOURCE=2"]

TYPES = """div_t, fenv_t, fpos_t, imaxdiv_t, jmp_buf, max_align_t, mbstate_t, ptrdiff_t, va_list, wchar_t, char16_t,
int_fast16_t, double_t, FILE, Elf64_Sym, fd_set, glob_t, pthread_mutex_t, regex_t, sem_t, siginfo_t, ucontext_t,
register_t, struct dirent, struct epoll_event, struct ifreq, struct msghdr, struct rusage, struct sigaction,
struct sockaddr_in6, struct stat, struct tcphdr, struct termios, struct tm""".split(",")


def includes(names: list[str]) -> str:
    return "".join(f"#include <{name}.h>\n" for name in names)


def compile_only(folder: Path, names: list[str], mode: str) -> None:
    (folder / "a.c").write_text(includes(names) + "int answer(void) { return 42; }\n")
    run(SIC_CC, *mode.split(), "-c", "a.c", cwd=folder)


@pytest.mark.parametrize("mode", MODES)
def test_each_alone(mode: str, tmp_path: Path) -> None:
    errors = []
    for name in [*STANDARD, "tgmath", *POSIX]:
        try:
            compile_only(tmp_path, [name], mode)
        except CommandError as error:
            errors.append(f"{name}.h: {str(error)[:600]}")
    assert not errors, "\n".join(errors)


@pytest.mark.parametrize("mode", MODES)
def test_all_together(mode: str, tmp_path: Path) -> None:
    names = [*STANDARD, *POSIX]
    # Later headers would not survive tgmath.h's macros.
    compile_only(tmp_path, [*names, *names, "tgmath"], mode)
    compile_only(tmp_path, [*reversed(names), "tgmath"], mode)


def test_types_are_laid_out_as_by_gcc(tmp_path: Path) -> None:
    lines = "".join(f'printf("{t} %zu %zu\\n", sizeof({t}), alignof({t}));\n' for t in map(str.strip, TYPES))
    (tmp_path / "a.c").write_text(f"{includes(STANDARD + POSIX)}int main(void) {{\n{lines}}}\n")
    assert_same_as_gcc(tmp_path, ["-D_GNU_SOURCE", "a.c"])


def test_tgmath_picks_by_type(tmp_path: Path) -> None:
    calls = ["sqrt(2.0f)", "sqrt(2.0)", "sqrt(2)", "pow(2.0f, 0.5f)", "pow(2.0f, 3)", "fabs(-1.5f)", "ldexp(1.5f, 2)"]
    lines = "".join(f'printf("%zu %a\\n", sizeof({call}), {call});\n' for call in calls)
    (tmp_path / "a.c").write_text(f"{includes(['stdio', 'tgmath'])}int main(void) {{\n{lines}}}\n")
    assert_same_as_gcc(tmp_path, ["a.c", "-lm"])
