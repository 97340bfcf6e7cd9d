from graphres.store.server.configuration import java_options


def short_lived(memory):
    """Java's options for a server that lives for seconds, which its optimising compiler would only slow down."""
    return [*java_options(memory), "-XX:TieredStopAtLevel=1"]
