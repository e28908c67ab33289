// Loading networks: a bad file is refused by name, and the network in use stays.
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "engine/eval/inference.h"
#include "tests/support/check.h"
#include "tests/support/networks.h"

enum { WIDTH = NETWORK_WIDTH_STEP, WEIGHTS = OUTPUT_BIAS_ROW * WIDTH + 2 * NETWORK_BUCKETS };

typedef struct {
    char magic[8];
    uint32_t version, width, buckets, checksum;
    WinModel win_model;
    uint8_t reserved[24];
    int16_t weights[WEIGHTS];
    int16_t excess;
} Image;

enum { WHOLE_FILE = offsetof(Image, excess) };

static Image image;

static void seal_image(void) {
    image.checksum = 0;
    for (uint32_t i = 0; i < WEIGHTS; i++)
        image.checksum += (i + 1) * (uint16_t)image.weights[i];
}

static void make_sound_image(void) {
    NetworkFile source = random_network(WIDTH, 1);
    image = (Image){
        .version = 1, .width = WIDTH, .buckets = NETWORK_BUCKETS, .win_model = {300, 150, 40, 90}};
    memcpy(image.magic, "GLSDNNUE", sizeof image.magic);
    memcpy(image.weights, source.network.weights, sizeof image.weights);
    seal_image();
    network_release(&source);
}

static bool load_image(NetworkFile *file, size_t bytes, Problem *problem) {
    char path[] = P_tmpdir "/glissade-network-XXXXXX";
    int descriptor = mkstemp(path);
    assert_that(descriptor >= 0, "cannot create %s", path);
    assert_int_equal(write(descriptor, &image, bytes), bytes);
    close(descriptor);
    bool loaded = network_load(file, path, problem);
    unlink(path);
    if (!loaded)
        assert_contains(problem->text, path);
    return loaded;
}

// Leaves the image sound again.
static void assert_refused(size_t bytes, const char *cause) {
    NetworkFile file = random_network(WIDTH, 2), before = file;
    Problem problem;
    assert_false(load_image(&file, bytes, &problem));
    assert_contains(problem.text, cause);
    assert_ptr_equal(file.network.weights, before.network.weights);
    network_release(&file);
    make_sound_image();
}

TEST(a_sound_file_replaces_the_network_and_an_empty_path_restores_it) {
    NetworkFile file = random_network(NETWORK_MAX_WIDTH, 2);
    Problem problem;
    make_sound_image();
    assert_true(load_image(&file, WHOLE_FILE, &problem));
    assert_int_equal(file.network.width, WIDTH);
    assert_memory_equal(file.network.weights, image.weights, sizeof image.weights);
    assert_memory_equal(&file.win_model, &image.win_model, sizeof(WinModel));
    assert_true(network_load(&file, "", &problem));
    assert_ptr_equal(file.network.weights, built_in_network_weights().weights);
}

TEST(files_of_the_wrong_length_are_refused) {
    make_sound_image();
    assert_refused(0, "not a Glissade network");
    assert_refused(offsetof(Image, checksum), "truncated");
    assert_refused(WHOLE_FILE - 1, "truncated");
    assert_refused(WHOLE_FILE + 1, "too long");
}

TEST(foreign_and_newer_files_are_refused) {
    make_sound_image();
    image.magic[0] = 'X';
    assert_refused(WHOLE_FILE, "not a Glissade network");
    image.version = 99;
    assert_refused(WHOLE_FILE, "version 99");
    const uint32_t widths[] = {0, WIDTH + 8, 2 * NETWORK_MAX_WIDTH, 1U << 31};
    for (int i = 0; i < COUNT_OF(widths); i++) {
        image.width = widths[i];
        assert_refused(WHOLE_FILE, "shape");
    }
}

TEST(damaged_files_are_refused) {
    make_sound_image();
    image.weights[WEIGHTS / 2] ^= 1;
    assert_refused(WHOLE_FILE, "damaged");
    image.weights[OUTPUT_ROWS * WIDTH] = 128;
    seal_image();
    assert_refused(WHOLE_FILE, "damaged");
    image.win_model.spread_few = 0;
    assert_refused(WHOLE_FILE, "damaged");
}

TEST(unreadable_paths_are_refused) {
    const char *const paths[] = {"no such folder/network.nnue", "."};
    for (int i = 0; i < COUNT_OF(paths); i++) {
        Problem problem;
        assert_false(network_load(&(NetworkFile){0}, paths[i], &problem));
        assert_contains(problem.text, "cannot read");
        assert_contains(problem.text, paths[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sound_file_replaces_the_network_and_an_empty_path_restores_it),
        cmocka_unit_test(files_of_the_wrong_length_are_refused),
        cmocka_unit_test(foreign_and_newer_files_are_refused),
        cmocka_unit_test(damaged_files_are_refused),
        cmocka_unit_test(unreadable_paths_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
