#!/usr/bin/env python3
"""Builds and trains Glissade's network."""

import argparse
from pathlib import Path

from training.network import write_network
from training.zero import generation_zero


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    zero = parser.add_subparsers(required=True).add_parser("zero", help="build generation zero")
    zero.add_argument("-o", "--output", type=Path, required=True, metavar="NET")
    write_network(generation_zero(), parser.parse_args().output)


if __name__ == "__main__":
    main()
