#include "cluster/launcher.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cluster/memory.h"
#include "engine/parallel.h"

#define STATUS_LINE "glissade-cluster has ended with status "
#define PATIENCE (2 * SECOND) // with mpirun once rank 0 has ended, before each signal

enum { MOST_OWN_WORDS = 16, NO_STATUS = -1, LINE_SIZE = 4096, POLL_MILLISECONDS = 100 };

void tell_launcher(int status) {
    fprintf(stderr, STATUS_LINE "%d\n", status);
}

static char **mpirun_command(int64_t ranks, const char *hostfile, char **arguments) {
    size_t count = 0;
    while (arguments[count])
        count++;
    char **words = must_allocate((MOST_OWN_WORDS + count) * sizeof *words), **end = words;
    // Unbound, since a rank has several threads; with recovery, so that a dead rank ends no others.
    static char *const ALWAYS[] = {
        "mpirun",          "--bind-to",          "none", "--enable-recovery",
        "--oversubscribe", "--allow-run-as-root"};
    end = mempcpy(end, ALWAYS, sizeof ALWAYS);
    if (ranks > 0) {
        *end++ = "-n";
        must_have(asprintf(end++, "%" PRId64, ranks) < 0 ? NULL : words);
    }
    if (hostfile) {
        static char *const BY_HOST[] = {"--map-by", "node", "--hostfile"};
        end = mempcpy(end, BY_HOST, sizeof BY_HOST);
        *end++ = (char *)hostfile;
    }
    *end++ = must_have(realpath("/proc/self/exe", NULL));
    *end++ = LAUNCHED_FLAG;
    for (size_t i = 0; i < count; i++)
        must_have(asprintf(end++, ARGUMENT_MARK "%s", arguments[i]) < 0 ? NULL : words);
    return words;
}

static _Noreturn void become_mpirun(int64_t ranks, const char *hostfile, char **arguments,
                                    const sigset_t *blocked, int errors) {
    prctl(PR_SET_PDEATHSIG, SIGTERM); // a GUI may kill the launcher outright
    sigprocmask(SIG_UNBLOCK, blocked, NULL);
    dup2(errors, STDERR_FILENO);
    if (!hostfile) // otherwise mpirun refuses to start where there is no ssh
        setenv("OMPI_MCA_plm_rsh_agent", "ssh : rsh : false", false);
    char **command = mpirun_command(ranks, hostfile, arguments);
    execvp(command[0], command);
    fprintf(stderr, "glissade-cluster: cannot start mpirun (Debian: openmpi-bin): %s\n",
            strerror(errno));
    tell_launcher(EXIT_FAILURE);
    _exit(EXIT_FAILURE);
}

typedef struct {
    pid_t mpirun;
    int status;
    Microseconds deadline;
    int next_signal;
    char line[LINE_SIZE];
    size_t length;
} Watch;

// What MPI prints after rank 0's last words is only about the way in which the ranks end.
static void take_line(Watch *watch) {
    watch->line[watch->length] = '\0';
    char *mark = strstr(watch->line, STATUS_LINE);
    if (watch->status == NO_STATUS)
        fwrite(watch->line, 1, mark ? (size_t)(mark - watch->line) : watch->length, stderr);
    if (mark && strlen(mark) == strlen(STATUS_LINE "0\n")) {
        watch->status = mark[strlen(STATUS_LINE)] != '0';
        watch->deadline = time_now() + PATIENCE;
    }
    watch->length = 0;
}

// Returns false at the end of the stream.
static bool relay_errors(Watch *watch, int errors) {
    char bytes[LINE_SIZE];
    ssize_t count = read(errors, bytes, sizeof bytes);
    for (ssize_t i = 0; i < count; i++) {
        watch->line[watch->length++] = bytes[i];
        if (bytes[i] == '\n' || watch->length == LINE_SIZE - 1)
            take_line(watch);
    }
    return count > 0;
}

// A terminal's Ctrl-C reaches mpirun by itself, and a second would make it leave its ranks behind.
static void relay_signal(const Watch *watch, int signals) {
    struct signalfd_siginfo signal;
    if (read(signals, &signal, sizeof signal) == sizeof signal && signal.ssi_code != SI_KERNEL)
        kill(watch->mpirun, SIGTERM);
}

static void watch_mpirun(Watch *watch, int errors, int signals) {
    struct pollfd sources[] = {{.fd = errors, .events = POLLIN}, {.fd = signals, .events = POLLIN}};
    for (;;) {
        poll(sources, 2, POLL_MILLISECONDS);
        if (sources[0].revents && !relay_errors(watch, errors))
            break;
        if (sources[1].revents)
            relay_signal(watch, signals);
        // An ssh that mpirun has left behind may keep the stream open.
        if (!sources[0].revents && waitpid(watch->mpirun, NULL, WNOHANG) != 0)
            return;
        if (watch->status != NO_STATUS && time_now() > watch->deadline) {
            kill(watch->mpirun, watch->next_signal);
            watch->next_signal = SIGKILL;
            watch->deadline = time_now() + 2 * PATIENCE;
        }
    }
    waitpid(watch->mpirun, NULL, 0);
}

int launch_ranks(int64_t ranks, const char *hostfile, char **arguments, Problem *problem) {
    if (hostfile && access(hostfile, R_OK) != 0)
        return !fail(problem, "cannot read %s: %s", hostfile, strerror(errno));
    sigset_t ending;
    sigemptyset(&ending);
    sigaddset(&ending, SIGINT);
    sigaddset(&ending, SIGTERM);
    sigprocmask(SIG_BLOCK, &ending, NULL);
    int errors[2], signals = signalfd(-1, &ending, SFD_CLOEXEC);
    Watch watch = {.status = NO_STATUS, .next_signal = SIGTERM};
    if (signals < 0 || pipe2(errors, O_CLOEXEC) != 0 || (watch.mpirun = fork()) < 0)
        return !fail(problem, "cannot start mpirun: %s", strerror(errno));
    if (watch.mpirun == 0)
        become_mpirun(ranks, hostfile, arguments, &ending, errors[1]);
    close(errors[1]);
    watch_mpirun(&watch, errors[0], signals);
    if (watch.status == NO_STATUS)
        return !fail(problem, "rank 0 did not start, or was ended from outside");
    return watch.status;
}
