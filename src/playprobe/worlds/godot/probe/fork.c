// A fork server. GDScript cannot fork, but it can load an extension, and loading this one freezes
// the engine for good. A copy goes on in its place, and another for each SIGURG.
// fork() would leave the other threads behind, so they are parked and then taken up in the copy.
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#define MOST_THREADS 1024
#define SECONDS_TO_PARK 2
#define PARK (SIGRTMIN + 5)
#define AS_A_THREAD                                                                      \
    (CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM | \
     CLONE_SETTLS | CLONE_CHILD_CLEARTID)

struct thread {
    ucontext_t context;
    void *storage;
    pid_t *cleared_at_exit;
    _Alignas(16) char stack_to_start_on[8192];
};

static struct thread *threads[MOST_THREADS];
static atomic_int is_frozen, claimed, parked;

static void park(int signal) {
    int error = errno;
    struct thread self = {.storage = __builtin_thread_pointer()};
    prctl(PR_GET_TID_ADDRESS, &self.cleared_at_exit);
    getcontext(&self.context);
    if (is_frozen) {
        threads[claimed++] = &self;
        parked++;
        while (is_frozen) syscall(SYS_futex, &is_frozen, FUTEX_WAIT_PRIVATE, 1, NULL);
    }
    errno = error;
}

static int take_up(void *thread) { return setcontext(&((struct thread *)thread)->context); }

static int park_the_others(void) {
    pid_t others[MOST_THREADS];
    int count = 0;
    DIR *tasks = opendir("/proc/self/task");
    for (struct dirent *task; tasks && count < MOST_THREADS && (task = readdir(tasks));) {
        pid_t id = atoi(task->d_name);
        if (id && id != getpid()) others[count++] = id;
    }
    if (!tasks || closedir(tasks) || count == MOST_THREADS) return 0;
    struct sigaction action = {.sa_handler = park, .sa_flags = SA_RESTART};
    sigfillset(&action.sa_mask);
    sigaction(PARK, &action, NULL);
    claimed = parked = 0;
    is_frozen = 1;
    int expected = 0;
    while (count--) expected += !syscall(SYS_tgkill, getpid(), others[count], PARK);
    for (time_t end = time(NULL) + SECONDS_TO_PARK; parked < expected && time(NULL) < end;)
        usleep(50);
    return parked == expected;
}

// Playprobe becomes the parent, so that it learns how a copy ends.
static long copy(void) { return syscall(SYS_clone, CLONE_PARENT | SIGCHLD, 0, 0, 0, 0); }

// Returns only in the copies, unless there can be none.
static void serve(void) {
    sigset_t all, wanted, usual;
    sigfillset(&all);
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGURG);
    sigprocmask(SIG_SETMASK, &all, &usual);
    long first = copy();
    for (int is_original = first > 0; is_original; is_original = copy() != 0)
        while (sigwaitinfo(&wanted, NULL) < 0) continue;
    is_frozen = 0;
    for (int index = 0; first >= 0 && index < parked; index++) {
        struct thread *thread = threads[index];
        char *top = thread->stack_to_start_on + sizeof thread->stack_to_start_on;
        clone(take_up, top, AS_A_THREAD, thread, NULL, thread->storage, thread->cleared_at_exit);
    }
    sigprocmask(SIG_SETMASK, &usual, NULL);
}

// The entry point. It declines to load, so that the engine is as it was.
unsigned char playprobe_freeze(void) {
    if (park_the_others()) serve();
    is_frozen = 0;
    syscall(SYS_futex, &is_frozen, FUTEX_WAKE_PRIVATE, INT_MAX);
    return 0;
}
