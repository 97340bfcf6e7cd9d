"""The exceptions that graphres raises on purpose."""


class GraphresError(Exception):
    """Something failed for a reason that the message names. The command exits with 1."""


class InputError(GraphresError):
    """The user's mistake. The message names the file, column or row, and what to do. The command exits with 2."""


class NotFound(InputError):
    """No dataset, reference or entity has that name."""


class Unreachable(InputError):
    """The Neo4j that the user named does not answer, or refuses the login."""
