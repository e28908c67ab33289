#include "uci/analysis/output.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *name_of(const Output *output) {
    return output->path ? output->path : "the output";
}

static bool cannot_write(const Output *output, int error, Problem *problem) {
    return fail(problem, "cannot write %s: %s", name_of(output), strerror(error));
}

bool pen_start(Pen *pen, Output *output, Draft *draft) {
    *draft = (Draft){0};
    *pen = output->pen;
    pen->stream = open_memstream(&draft->bytes, &draft->length);
    return pen->stream != NULL;
}

bool pen_finish(Pen *pen) {
    bool written = !ferror(pen->stream);
    return fclose(pen->stream) == 0 && written;
}

bool output_must_differ(const Output *output, const struct stat *file, const char *role,
                        Problem *problem) {
    struct stat own;
    bool exists = (output->path ? stat(output->path, &own) : fstat(STDOUT_FILENO, &own)) == 0;
    if (exists && S_ISREG(own.st_mode) && own.st_dev == file->st_dev && own.st_ino == file->st_ino)
        return fail(problem, "%s is also the %s, which is never overwritten", name_of(output),
                    role);
    return true;
}

bool output_open(Output *output, uint64_t kept_bytes, Problem *problem) {
    // A closed pipe and a limit on file size are to be errors like a full disk.
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    output->needs_head = kept_bytes == 0 && output->format->write_head;
    int flags = O_WRONLY | O_CREAT | O_CLOEXEC | (kept_bytes > 0 ? O_APPEND : O_TRUNC);
    output->descriptor = output->path ? open(output->path, flags, DEFFILEMODE) : STDOUT_FILENO;
    if (output->descriptor < 0)
        return cannot_write(output, errno, problem);
    if (kept_bytes > 0 && ftruncate(output->descriptor, (off_t)kept_bytes) != 0) {
        cannot_write(output, errno, problem);
        close(output->descriptor);
        return false;
    }
    return true;
}

size_t write_fully(int descriptor, const char *bytes, size_t count) {
    size_t done = 0;
    while (done < count) {
        ssize_t written = write(descriptor, bytes + done, count - done);
        if (written >= 0)
            done += (size_t)written;
        else if (errno == EAGAIN)
            poll(&(struct pollfd){descriptor, POLLOUT}, 1, -1);
        else if (errno != EINTR)
            break;
    }
    return done;
}

static bool write_or_take_back(const Output *output, Draft draft, Problem *problem) {
    size_t done = write_fully(output->descriptor, draft.bytes, draft.length);
    if (done == draft.length)
        return true;
    int error = errno;
    off_t end = lseek(output->descriptor, 0, SEEK_CUR);
    if (done > 0 && end >= 0 && ftruncate(output->descriptor, end - (off_t)done) != 0)
        return fail(problem, "cannot write %s, whose last record is cut short: %s", name_of(output),
                    strerror(error));
    return cannot_write(output, error, problem);
}

bool output_write(Output *output, const Record *record, Problem *problem) {
    const Format *format = output->format;
    Pen pen;
    Draft draft;
    if (!pen_start(&pen, output, &draft))
        return cannot_write(output, ENOMEM, problem);
    if (output->needs_head)
        format->write_head(pen.stream);
    output->needs_head = false;
    output->decoder.line = record->game.line;
    for (int i = 0; i < entry_count(format, record); i++) {
        format->write_given(&pen, record, i);
        format->write_found(&pen, record, i);
    }
    bool written = pen_finish(&pen) ? write_or_take_back(output, draft, problem)
                                    : cannot_write(output, ENOMEM, problem);
    free(draft.bytes);
    return written;
}

bool output_close(Output *output, Problem *problem) {
    return !output->path || close(output->descriptor) == 0 || cannot_write(output, errno, problem);
}
