// `glissade analyse`: every position of a file, on this machine's GPU or CPU.
#include "uci/analysis/analyse.h"

#include "gpu/gpu.h"

static Analyst *open_here(void *context, const AnalysisPlan *plan, const Hardware *hardware,
                          const char *network_path, Problem *problem) {
    (void)context;
    (void)network_path; // the plan has the network itself
    bool use_gpu = false;
    if (!choose_gpu(hardware, &use_gpu, problem))
        return NULL;
    return use_gpu ? gpu_analyst_open((int)hardware->device, plan, problem)
                   : cpu_analyst_open(plan, (int)hardware->threads, problem);
}

bool command_analyse(int argc, char **argv, Problem *problem) {
    return analyse_with(argc, argv, &(AnalystOpener){open_here}, problem);
}
