"""Training of Glissade's network; tools/train.py is the command."""


class TrainingError(Exception):
    """A failure that the user can act on, shown without a traceback."""
