// Any text is either refused with a cause, or read as a position that can be played.
#include <stdlib.h>
#include <string.h>

#include "tests/fuzz/checks.h"

static void try_fen(const char *text, bool chess960) {
    ParsedFen parsed;
    Problem problem = {""};
    if (fen_parse(text, chess960, &parsed, &problem)) {
        REQUIRE(parsed.rest > text && parsed.rest <= text + strlen(text));
        require_playable(&parsed.game);
    } else {
        REQUIRE(*problem.text != '\0');
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = text_of(data, size);
    try_fen(text, false);
    try_fen(text, true);
    free(text);
    return 0;
}
