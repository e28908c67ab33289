#include "engine/chess/source.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { READ_BYTES = 1 << 16, BUFFER_BYTES = 2 * MAX_LOOK_AHEAD + 2 * READ_BYTES };

static void unify_line_endings(Source *source, size_t count) {
    const char *raw = source->buffer + source->end;
    for (size_t i = 0; i < count; i++) {
        char byte = raw[i];
        if (byte == '\n' && source->after_return)
            source->dropped++;
        else
            source->buffer[source->end++] = byte == '\r' ? '\n' : byte;
        source->after_return = byte == '\r';
    }
}

static void read_more(Source *source) {
    // Never moving more than has been taken keeps the time linear.
    size_t kept = source->end - source->next;
    if (kept <= source->next) {
        memmove(source->buffer, source_bytes(source), kept);
        source->next = 0;
        source->end = kept;
    }
    bool wanted = !source->wait || source->wait(source->context, source->descriptor);
    ssize_t count = wanted ? read(source->descriptor, source->buffer + source->end, READ_BYTES) : 0;
    if (count > 0) {
        unify_line_endings(source, (size_t)count);
    } else if (count == 0 || errno != EINTR) {
        source->error = !wanted ? ECANCELED : count < 0 ? errno : 0;
        source->ended = true;
    }
}

bool source_fill(Source *source, size_t ahead) {
    while (source->next + ahead >= source->end && !source->ended && ahead <= MAX_LOOK_AHEAD)
        read_more(source);
    return source->next + ahead < source->end;
}

void source_skip(Source *source, size_t count) {
    for (size_t i = 0; i < count; i++) {
        source->at_line_start = source->buffer[source->next++] == '\n';
        source->line += source->at_line_start;
    }
    source->taken += count;
}

void source_skip_line(Source *source) {
    for (int byte = 0; byte != '\n' && (byte = source_peek(source, 0)) != SOURCE_END;)
        source_skip(source, 1);
}

bool source_has(Source *source, size_t ahead, const char *text) {
    for (; *text; text++)
        if (source_peek(source, ahead++) != (unsigned char)*text)
            return false;
    return true;
}

size_t source_line_length(Source *source, size_t limit) {
    size_t length = 0;
    while (length < limit && source_peek(source, length) != '\n' &&
           source_peek(source, length) != SOURCE_END)
        length++;
    return length;
}

static bool is_utf16(Source *source) {
    return source_has(source, 0, "\xFF\xFE") || source_has(source, 0, "\xFE\xFF") ||
           (source_peek(source, 0) == 0) != (source_peek(source, 1) == 0);
}

static bool is_compressed(Source *source) {
    static const char *const SIGNATURES[] = {
        "\x1F\x8B",         // gzip
        "\x28\xB5\x2F\xFD", // zstd
        "\x50\x2A\x4D\x18", // pzstd
        "BZh9",             // bzip2
        "\xFD\x37zXZ",      // xz
        "PK\x03\x04",       // zip
        "7z\xBC\xAF",       // 7-Zip
    };
    for (size_t i = 0; i < sizeof SIGNATURES / sizeof SIGNATURES[0]; i++)
        if (source_has(source, 0, SIGNATURES[i]))
            return true;
    return false;
}

bool source_adopt(Source *source, int descriptor, const char *name, Problem *problem) {
    *source = (Source){.descriptor = descriptor,
                       .name = name,
                       .line = 1,
                       .at_line_start = true,
                       .buffer = malloc(BUFFER_BYTES)};
    if (!source->buffer)
        source->error = ENOMEM;
    else if (is_utf16(source))
        fail(problem, "%s is in UTF-16, or is not text; save it as UTF-8", name);
    else if (is_compressed(source))
        fail(problem, "%s is compressed; unpack it, or pipe its text to '-'", name);
    else if (!source->error)
        return true;
    source_close(source, problem);
    return false;
}

bool source_open(Source *source, const char *path, Problem *problem) {
    bool standard = strcmp(path, "-") == 0;
    int descriptor = standard ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return fail(problem, "cannot read %s: %s", path, strerror(errno));
    return source_adopt(source, descriptor, standard ? "standard input" : path, problem);
}

bool source_close(Source *source, Problem *problem) {
    if (source->descriptor != STDIN_FILENO)
        close(source->descriptor);
    free(source->buffer);
    source->buffer = NULL;
    return !source->error ||
           fail(problem, "cannot read %s: %s", source->name, strerror(source->error));
}
