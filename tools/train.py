#!/usr/bin/env python3
"""Builds and trains Glissade's network from the engine's own games."""

import math
import sys
from argparse import Namespace
from dataclasses import replace

import numpy as np

from outputs import check_output
from training import TrainingError
from training.arguments import parse_arguments
from training.engine import Engine
from training.export import export
from training.generations import Run
from training.network import WIDTHS, Weights, dequantise, read_network, write_network
from training.neurons import choose_width
from training.records import count_records, read_records, spread_sample
from training.run_directory import RunDirectory
from training.settings import Recipe, RunSettings
from training.win_model import calibration_table, fit_win_model
from training.zero import generation_zero

WIN_MODEL_POSITIONS = 10_000_000
INTERRUPTED_STATUS = 130


def zero(options: Namespace) -> None:
    check_output(options.output, options.overwrite)
    write_network(generation_zero(), options.output)


def fit(options: Namespace) -> None:
    check_output(options.output, options.overwrite, options.data)
    start = dequantise(read_network(options.start)) if options.start else None
    recipe = read_recipe(options, start, WIDTHS[0])
    if options.seconds:
        recipe = replace(recipe, epochs=math.inf, seconds=options.seconds)
    engine = Engine(options.engine) if options.engine.is_file() else None
    if engine is None:
        print(f"no {options.engine}: the engine's evaluation goes unchecked", file=sys.stderr)

    # The other subcommands start at once, or work at all, without PyTorch.
    from training.trainer import Trainer

    trainer = Trainer(sum(map(count_records, options.data)), options.device, recipe.td_lambda)
    for path in options.data:
        trainer.load(path)
    trainer.warm_up(recipe)
    training = trainer.train(start, recipe)
    print(f"{len(trainer.dataset.training):,} positions on {trainer.device}: {training.summary()}")
    error = export(trainer, training.weights, options.output, engine)
    print(f"wrote {options.output}, {error:.1f} from the float model on average")


def wdl(options: Namespace) -> None:
    check_output(options.output, options.overwrite, options.data)
    network = read_network(options.network)
    share = WIN_MODEL_POSITIONS // len(options.data)
    records = np.concatenate([spread_sample(read_records(path), share) for path in options.data])
    if len(records) == 0:
        raise TrainingError("the data files hold no positions")
    model = fit_win_model(records)
    write_network(replace(network, win_model=model), options.output)
    print(f"with 2 pieces: midpoint {model.midpoint_few}, spread {model.spread_few}")
    print(f"with 32 pieces: midpoint {model.midpoint_many}, spread {model.spread_many}")
    print(calibration_table(model, records))


def run(options: Namespace) -> None:
    if not options.engine.is_file():
        raise TrainingError(f"{options.engine}: no such engine; build it with make")
    directory = RunDirectory(options.out)
    if not directory.best.exists():
        first = read_network(options.start) if options.start else generation_zero()
        write_network(first, directory.best)
    elif options.start:
        print(f"continuing from {directory.best}, not from {options.start}", file=sys.stderr)

    last_trained = directory.last_trained()
    start = None if options.fresh else dequantise(last_trained)
    settings = RunSettings(
        minutes=options.minutes,
        play_seconds=options.play_seconds,
        play_nodes=options.nodes,
        window=options.window,
        test_games=options.test_games,
        test_nodes=options.test_nodes,
        device=options.device,
        finish_minutes=options.finish_minutes,
        openings=options.openings,
        syzygy=options.syzygy,
    )
    engine = Engine(options.engine, options.backend, options.threads)
    Run(directory, engine, settings, read_recipe(options, start, last_trained.width), start).run()


def read_recipe(options: Namespace, start: Weights | None, default_width: int) -> Recipe:
    return Recipe(
        width=choose_width(start, options.width, default_width),
        epochs=options.epochs,
        learning_rate=options.lr,
        td_lambda=options.td_lambda,
        result_weight=options.wdl,
        batch_size=options.batch,
        cuda_graph=not options.no_graph,
        seed=options.seed,
    )


def main(arguments: list[str]) -> int:
    options = parse_arguments(arguments, __doc__)
    try:
        {"zero": zero, "fit": fit, "wdl": wdl, "run": run}[options.command](options)
    except (TrainingError, OSError, ModuleNotFoundError) as error:
        print(f"train.py: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return INTERRUPTED_STATUS
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
