"""What a jailed process may do. Landlock hides files, seccomp bars calls, rlimits cap the rest."""

import ctypes
import errno
import mimetypes
import os
import resource
import sys
import sysconfig
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

SYSTEM_PATHS = (
    "/dev/urandom",  # qpdf encrypts with it
    "/etc/ld.so.cache",
    *mimetypes.knownfiles,  # Python fails if one exists and cannot be read.
    "/lib",
    "/lib64",
    "/usr/lib",
    "/usr/lib64",
    "/usr/local/lib",
    "/usr/share/fonts",
    "/usr/local/share/fonts",
)
HARMLESS_CALLS = """
    read readv pread64 write writev pwrite64 lseek close close_range
    recvfrom recvmsg sendto poll ppoll
    fstat newfstatat statx stat lstat getdents64 getcwd readlink readlinkat access faccessat
    brk mmap munmap mremap mprotect madvise futex rseq set_robust_list sched_yield
    rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall exit exit_group
    clock_gettime clock_getres clock_nanosleep nanosleep gettimeofday time getrandom
    getpid gettid getuid geteuid getgid getegid sched_getaffinity getcpu sysinfo uname
    getrusage
"""
CALLS_TO_RUN_PROGRAMS = """
    vfork execve wait4 pipe2 dup2 dup3 arch_prctl set_tid_address
"""
# Landlock says where. It cannot govern a file's mode or owner, so those calls stay barred.
CALLS_TO_WRITE_FILES = """
    mkdir mkdirat rename renameat renameat2 unlink unlinkat rmdir ftruncate fsync fdatasync
"""
CLONE_THREAD = 0x10000
CLONE_NEW_NAMESPACES = 0x7E020000
# F_DUPFD, F_GETFD, F_SETFD, F_GETFL, F_SETFL and F_DUPFD_CLOEXEC. Others can signal or lock.
HARMLESS_FCNTLS = (0, 1, 2, 3, 4, 1030)


@dataclass(frozen=True)
class Policy:
    # Address space on top of what the loaded service takes.
    memory_bytes: int = 6 * 2**30
    # The wait for, and the size of, each reply. A reply is a page or less.
    reply_seconds: float = 300
    reply_bytes: int = 512 * 2**20
    # The size of a file that the caller opened for the child to write.
    file_bytes: int = 8 * 2**30
    # Paths it may read beside Python, this library, shared libraries and fonts.
    readable: tuple[str, ...] = ()
    # Folders in which it may make, change and delete files.
    writable: tuple[str, ...] = ()
    # Programs it may start. They inherit the walls.
    programs: tuple[str, ...] = ()


@cache
def missing() -> str | None:
    """Name what this machine lacks for a full jail, or return None if it has it all."""
    lacking = []
    if not _has_landlock():
        lacking.append("Landlock (Linux 5.13 or later, with Landlock enabled)")
    if not _has_seccomp():
        lacking.append("seccomp (Linux with libseccomp installed)")
    return " and ".join(lacking) or None


def build(policy: Policy) -> Callable[[], None]:
    """Prepare the walls once, and return what each forked child calls to shut itself in."""
    steps = [_resource_limits(policy)]
    if _has_landlock():
        steps.append(_file_rules(policy))
    if _has_seccomp():
        steps.append(_call_filter(policy))

    def lock() -> None:
        for step in steps:
            step()

    return lock


def _has_landlock() -> bool:
    if sys.platform != "linux":
        return False
    import landlock

    ctypes.set_errno(0)  # The binding judges a call by errno alone.
    try:
        return landlock.landlock_abi_version() >= 1
    except (landlock.LandlockError, ValueError):  # It parses the kernel's name to word an error.
        return False


def _has_seccomp() -> bool:
    try:
        import pyseccomp
    except (ImportError, RuntimeError):
        return False
    return pyseccomp.get_api() >= 3


def _resource_limits(policy: Policy) -> Callable[[], None]:
    limits = {resource.RLIMIT_CORE: 0, resource.RLIMIT_FSIZE: policy.file_bytes}
    if sys.platform == "linux":  # macOS does not enforce a limit on memory.
        in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
        limits[resource.RLIMIT_AS] = in_use + policy.memory_bytes

    def apply() -> None:
        for kind, limit in limits.items():
            _, inherited = resource.getrlimit(kind)
            strictest = limit if inherited == resource.RLIM_INFINITY else min(limit, inherited)
            resource.setrlimit(kind, (strictest, strictest))

    return apply


def _file_rules(policy: Policy) -> Callable[[], None]:
    from landlock import FSAccess, Ruleset

    # Not all of sys.path: a checkout is on it, and may have secrets or a database beside the code.
    python = (
        *(sysconfig.get_path(name) for name in ("stdlib", "platstdlib")),
        *(path for path in sys.path if Path(path).name in ("site-packages", "dist-packages")),
        f"{sys.base_prefix}/lib",
        str(Path(__file__).parents[1]),
    )
    ctypes.set_errno(0)
    rules = Ruleset()
    for path in map(Path, (*python, *SYSTEM_PATHS, *policy.readable, *policy.programs)):
        with suppress(FileNotFoundError, PermissionError):
            access = FSAccess.READ_FILE
            if path.is_dir():
                access |= FSAccess.READ_DIR
            if policy.programs:
                access |= FSAccess.EXECUTE
            rules.allow(path, rules=access)
    # A link or a pipe left there could mislead whoever collects the results.
    special = FSAccess.MAKE_SYM | FSAccess.MAKE_FIFO | FSAccess.MAKE_SOCK | FSAccess.EXECUTE
    rules.allow(*policy.writable, rules=rules.restrict_rules & ~special)

    def apply() -> None:
        ctypes.set_errno(0)
        rules.apply()

    return apply


def _call_filter(policy: Policy) -> Callable[[], None]:
    import pyseccomp as seccomp
    from pyseccomp import ALLOW, EQ, ERRNO, MASKED_EQ, Arg

    rules = seccomp.SyscallFilter(ERRNO(errno.EPERM))
    for call in HARMLESS_CALLS.split():
        rules.add_rule(ALLOW, call)
    writing = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
    rules.add_rule(ALLOW, "open", Arg(1, MASKED_EQ, writing, 0))
    rules.add_rule(ALLOW, "openat", Arg(2, MASKED_EQ, writing, 0))
    if policy.writable:
        for mode in (os.O_WRONLY, os.O_RDWR):
            rules.add_rule(ALLOW, "openat", Arg(2, MASKED_EQ, os.O_ACCMODE, mode))
        for call in CALLS_TO_WRITE_FILES.split():
            rules.add_rule(ALLOW, call)
    rules.add_rule(ALLOW, "prlimit64", Arg(0, EQ, 0), Arg(2, EQ, 0))
    for command in HARMLESS_FCNTLS:
        rules.add_rule(ALLOW, "fcntl", Arg(1, EQ, command))
    # These two errors send the C library and Python to calls whose arguments a filter can see.
    rules.add_rule(ERRNO(errno.ENOSYS), "clone3")
    rules.add_rule(ERRNO(errno.ENOTTY), "ioctl")
    if policy.programs:
        rules.add_rule(ALLOW, "clone", Arg(0, MASKED_EQ, CLONE_NEW_NAMESPACES, 0))
        for call in CALLS_TO_RUN_PROGRAMS.split():
            rules.add_rule(ALLOW, call)
    else:
        rules.add_rule(ALLOW, "clone", Arg(0, MASKED_EQ, CLONE_THREAD, CLONE_THREAD))
    return rules.load
