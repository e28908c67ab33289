// Loading networks: a bad file is refused by name, and the network in use stays.
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/support/check.h"
#include "tests/support/networks.h"

enum { WIDTH = NETWORK_WIDTH_STEP, MOST_WEIGHTS = (KING_BUCKETS * PIECE_SQUARES + 20) * WIDTH };

typedef struct {
    char magic[8];
    uint32_t version, width, buckets, checksum;
    WinModel win_model;
    uint8_t reserved[24];
    _Alignas(NETWORK_ALIGNMENT) int16_t weights[MOST_WEIGHTS];
} Image;

static Image image;
static int king_buckets = KING_BUCKETS;

static Network image_network(void) {
    return (Network){image.weights, WIDTH, king_buckets};
}

static size_t whole_file(void) {
    return offsetof(Image, weights) + network_weight_bytes(image_network());
}

static void seal_image(void) {
    image.checksum = 0;
    for (uint32_t i = 0; i < network_weight_bytes(image_network()) / sizeof(int16_t); i++)
        image.checksum += (i + 1) * (uint16_t)image.weights[i];
}

static void make_sound_image(void) {
    NetworkFile source = random_network(king_buckets, WIDTH, 1);
    memcpy(image.magic, "GLSDNNUE", sizeof image.magic);
    image.version = king_buckets == 1 ? 1 : 2;
    image.width = WIDTH;
    image.buckets = OUTPUT_BUCKETS;
    image.win_model = (WinModel){300, 150, 40, 90};
    memcpy(image.weights, source.network.weights, network_weight_bytes(source.network));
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
    NetworkFile file = random_network(1, WIDTH, 2), before = file;
    Problem problem;
    assert_false(load_image(&file, bytes, &problem));
    assert_contains(problem.text, cause);
    assert_ptr_equal(file.network.weights, before.network.weights);
    network_release(&file);
    make_sound_image();
}

TEST(a_sound_file_replaces_the_network_and_an_empty_path_restores_it) {
    NetworkFile file = random_network(1, NETWORK_MAX_WIDTH, 2);
    Problem problem;
    make_sound_image();
    assert_true(load_image(&file, whole_file(), &problem));
    assert_int_equal(file.network.width, WIDTH);
    assert_memory_equal(file.network.weights, image.weights, network_weight_bytes(file.network));
    assert_memory_equal(&file.win_model, &image.win_model, sizeof(WinModel));
    assert_true(network_load(&file, "", &problem));
    assert_memory_equal(file.network.weights, built_in_network_weights().weights,
                        network_weight_bytes(file.network));
    network_release(&file);
}

TEST(format_1_loads_whole) {
    NetworkFile file = {0};
    Problem problem;
    king_buckets = 1;
    make_sound_image();
    assert_true(load_image(&file, whole_file(), &problem));
    assert_int_equal(file.checksum, image.checksum);
    assert_memory_equal(file.network.weights, image.weights, network_weight_bytes(file.network));
    network_release(&file);

    image.weights[(PIECE_SQUARES + 1) * WIDTH] = 128;
    seal_image();
    assert_refused(whole_file(), "damaged");
    king_buckets = KING_BUCKETS;
}

TEST(files_of_the_wrong_length_are_refused) {
    make_sound_image();
    assert_refused(0, "not a Glissade network");
    assert_refused(offsetof(Image, checksum), "truncated");
    assert_refused(whole_file() - 1, "truncated");
    assert_refused(whole_file() + 1, "too long");
}

TEST(foreign_and_newer_files_are_refused) {
    make_sound_image();
    image.magic[0] = 'X';
    assert_refused(whole_file(), "not a Glissade network");
    image.version = 99;
    assert_refused(whole_file(), "version 99");
    const uint32_t widths[] = {0, WIDTH + 8, 2 * NETWORK_MAX_WIDTH, 1U << 31};
    for (int i = 0; i < COUNT_OF(widths); i++) {
        image.width = widths[i];
        assert_refused(whole_file(), "shape");
    }
}

TEST(damaged_files_are_refused) {
    make_sound_image();
    image.weights[MOST_WEIGHTS / 2] ^= 1;
    assert_refused(whole_file(), "damaged");
    ((int32_t *)output_biases(image_network()))[OUTPUT_BUCKETS - 1] = INT32_MAX;
    seal_image();
    assert_refused(whole_file(), "damaged");
    ((int16_t *)output_weights(image_network(), OUTPUT_BUCKETS))[-1] = 128;
    seal_image();
    assert_refused(whole_file(), "damaged");
    image.win_model.spread_few = 0;
    assert_refused(whole_file(), "damaged");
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
