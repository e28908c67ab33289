// The engine's UCI side on a real card, with the mishap that its argument names: `fault` or `stall`
// in the middle of a search, or a number of megabytes to which free memory is cut down.
#include <stdlib.h>

#include "engine/search/worker.h"
#include "gpu/gpu.h"
#include "tests/gpu/mishaps.h"
#include "uci/options.h"
#include "uci/protocol.h"

enum { LAUNCHES_BEFORE_MISHAP = 3 };

// A driver's functions take no context of their own.
static bool (*mishap)(Problem *problem);
static int launches;

static bool launch_into_mishap(void *device, Problem *problem) {
    if (mishap && launches++ == LAUNCHES_BEFORE_MISHAP && !mishap(problem))
        return false;
    return gpu_driver()->launch(device, problem);
}

static bool prepare_mishap(const char *name, Problem *problem) {
    mishap = strcmp(name, "fault") == 0   ? fault_a_kernel
             : strcmp(name, "stall") == 0 ? stall_the_card
                                          : NULL;
    return mishap || leave_free_memory(strtoul(name, NULL, 10) * MEGABYTE, problem);
}

static bool speak_uci(const char *mishap_name, Problem *problem) {
    static DeviceDriver driver;
    driver = *gpu_driver();
    driver.launch = launch_into_mishap;
    Settings presets = engine_default_settings();
    LineReader input;
    if (!prepare_mishap(mishap_name, problem) || !lines_open(&input, "-", problem))
        return false;
    bool talked = uci_converse(&input, stdout, &presets, &driver, NULL, problem);
    return lines_close(&input, problem) && talked;
}

int main(int argc, char **argv) {
    Problem problem = {"usage: fault|stall|MEGABYTES"};
    if (argc == 2 && speak_uci(argv[1], &problem))
        return EXIT_SUCCESS;
    fprintf(stderr, "glissade-mishap: %s\n", problem.text);
    return EXIT_FAILURE;
}
