// The operations of any EPD line lie inside it, in order, and come to an end.
#include <stdlib.h>

#include "engine/chess/words.h"
#include "tests/fuzz/checks.h"

static void walk_operations(const char *cursor) {
    const char *end = cursor + strlen(cursor), *previous = cursor;
    for (EpdOperation operation; epd_next_operation(&cursor, &operation); previous = cursor) {
        REQUIRE(previous < cursor && cursor <= end);
        REQUIRE(previous <= operation.opcode && operation.opcode_length > 0);
        REQUIRE(operation.opcode + operation.opcode_length <= operation.operands);
        REQUIRE(operation.operands_length >= 0);
        REQUIRE(operation.operands + operation.operands_length <= cursor);
        int64_t count = 0;
        if (word_to_number((Word){operation.operands, operation.operands_length}, &count))
            REQUIRE(count > INT64_MIN && count < INT64_MAX);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *text = text_of(data, size);
    ParsedFen parsed;
    Problem problem;
    walk_operations(fen_parse(text, true, &parsed, &problem) ? parsed.rest : text);
    free(text);
    return 0;
}
