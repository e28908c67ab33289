"""The parts of the match runner, tools/match.py."""
