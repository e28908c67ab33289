#include "uci/analysis/review/judge.h"

#include <math.h>
#include <string.h>

#define LOSS_THAT_HALVES_ACCURACY 10.0
#define DECIDED_CHANCES 85.0 // about a piece

// In moves. A mate in one is missed or allowed even where a long one was or is on the board.
enum { SHORT_MATE = 4, LONG_MATE = 6 };

const Judgement JUDGEMENTS[JUDGEMENT_KINDS] = {[INACCURACY] = {6, NAG_DUBIOUS, "inaccuracy"},
                                               [MISTAKE] = {10, NAG_MISTAKE, "mistake"},
                                               [BLUNDER] = {16, NAG_BLUNDER, "blunder"}};

double winning_chances(ShownScore score) {
    if (score.is_mate)
        return score.value > 0 ? 100 : 0;
    return 100 / (1 + exp(-LOGITS_A_CENTIPAWN * score.value));
}

bool can_be_judged(const Record *record, int index) {
    return index + 1 < record->found_end && record->game.moves[index] != NO_MOVE;
}

static bool may_be_error(const Record *record, int index) {
    return can_be_judged(record, index) &&
           record->game.moves[index] != best_move(&record->positions[index]);
}

static ShownScore score_after_move(const Position *position) {
    return score_before_move(evaluation_of(position + 1));
}

double loss_by_scores(const Record *record, int index) {
    const Position *position = &record->positions[index];
    if (!may_be_error(record, index))
        return 0;
    return fmax(
        winning_chances(evaluation_of(position)) - winning_chances(score_after_move(position)), 0);
}

double chances_lost(const Record *record, int index) {
    return record->is_reviewed && may_be_error(record, index) ? record->positions[index].loss
                                                              : loss_by_scores(record, index);
}

// ---- Marks

// The moves in which the side with this `sign` mates; 0 if it does not.
static int moves_to_mate(ShownScore score, int sign) {
    return score.is_mate ? max_int(sign * score.value, 0) : 0;
}

// Whether `other` has nothing like the short mate. One that only gets longer does not count.
static bool is_mate_alone(int mate, int other) {
    return mate > 0 && mate <= SHORT_MATE && (other == 0 || (mate == 1 && other >= LONG_MATE));
}

static bool misses_mate(ShownScore before, ShownScore after) {
    return is_mate_alone(moves_to_mate(before, 1), moves_to_mate(after, 1));
}

static bool allows_mate(ShownScore before, ShownScore after) {
    return is_mate_alone(moves_to_mate(after, -1), moves_to_mate(before, -1));
}

bool is_mate_error(ShownScore before, ShownScore after) {
    return misses_mate(before, after) || allows_mate(before, after);
}

// The chances hardly move when a mate comes or goes in a decided game, but players want to know.
static double weight_of_error(const Record *record, int index) {
    if (!may_be_error(record, index))
        return 0;
    const Position *position = &record->positions[index];
    ShownScore before = evaluation_of(position), after = score_after_move(position);
    return fmax(chances_lost(record, index),
                misses_mate(before, after)   ? JUDGEMENTS[MISTAKE].least_loss
                : allows_mate(before, after) ? JUDGEMENTS[INACCURACY].least_loss
                                             : 0);
}

// How far above a win a score is depends more on the search than on the position.
static bool stays_won(const Position *position) {
    ShownScore before = evaluation_of(position), after = score_after_move(position);
    return !is_mate_error(before, after) &&
           (min_int(score_order(before), score_order(after)) >= WINNING_CENTIPAWNS ||
            max_int(score_order(before), score_order(after)) <= -WINNING_CENTIPAWNS);
}

const Judgement *judge_move(const Record *record, int index) {
    if (!may_be_error(record, index))
        return NULL;
    double weight = weight_of_error(record, index);
    const Position *position = &record->positions[index];
    int mildest = position->is_book_move || stays_won(position) ? MISTAKE : INACCURACY;
    for (int kind = BLUNDER; kind >= mildest; kind--)
        if (weight >= JUDGEMENTS[kind].least_loss)
            return &JUDGEMENTS[kind];
    return NULL;
}

const char *reason_for_mark(const Record *record, int index) {
    if (!judge_move(record, index))
        return NULL;
    const Position *position = &record->positions[index];
    ShownScore before = evaluation_of(position), after = score_after_move(position);
    if (is_mate_error(before, after))
        return misses_mate(before, after) ? "missed mate" : "allowed mate";
    return score_order(before) >= WINNING_CENTIPAWNS && score_order(after) <= UNCLEAR_CENTIPAWNS
               ? "lost win"
               : NULL;
}

// ---- Accuracy

// Before the move and after it, and for the same side.
static bool is_decided(const Position *position) {
    double before = winning_chances(evaluation_of(position)),
           after = winning_chances(score_after_move(position));
    return fmin(before, after) >= DECIDED_CHANCES || fmax(before, after) <= 100 - DECIDED_CHANCES;
}

void accuracy_add(Accuracy *accuracy, const Record *record, int index) {
    if (!can_be_judged(record, index))
        return;
    double value = 100 * exp2(-weight_of_error(record, index) / LOSS_THAT_HALVES_ACCURACY);
    accuracy->sum += value;
    accuracy->moves++;
    if (!is_decided(&record->positions[index])) {
        accuracy->open_sum += value;
        accuracy->open_moves++;
    }
}

// In a decided game no move can lose much. So those moves count only if they lower the mean.
double accuracy_value(const Accuracy *accuracy) {
    double mean = accuracy->moves > 0 ? accuracy->sum / accuracy->moves : -1;
    return accuracy->open_moves > 0 ? fmin(mean, accuracy->open_sum / accuracy->open_moves) : mean;
}

double accuracy_of(const Record *record, int side) {
    Accuracy accuracy = {0};
    for (int i = 0; i < record->game.plies; i++)
        if (record->positions[i].board.side == side)
            accuracy_add(&accuracy, record, i);
    return accuracy_value(&accuracy);
}

int find_turning_points(const Record *record, int indices[MAX_TURNING_POINTS]) {
    int count = 0;
    for (int i = 0; i < record->game.plies; i++) {
        if (!judge_move(record, i))
            continue;
        if (count == MAX_TURNING_POINTS) {
            int least = 0;
            for (int j = 1; j < count; j++)
                if (weight_of_error(record, indices[j]) <= weight_of_error(record, indices[least]))
                    least = j;
            if (weight_of_error(record, i) <= weight_of_error(record, indices[least]))
                continue;
            memmove(&indices[least], &indices[least + 1], (size_t)(--count - least) * sizeof(int));
        }
        indices[count++] = i;
    }
    return count;
}
