"""How the server is set up: on loopback, silent to the outside, and sized for this machine."""

import socket
import sys
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

import psutil

from graphres.store import browser_style

HOST = "127.0.0.1"
MIB = 2**20
#: Where Linux states a container's memory limit: cgroup v2, then v1.
CONTAINER_LIMITS = [Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes")]


@dataclass(frozen=True)
class Memory:
    """Ceilings in MiB. The server takes only as much of each as the data needs."""

    heap: int
    page_cache: int

    @classmethod
    def share_of(cls, machine: int) -> "Memory":
        """Leaves nearly half of the machine's MiB to graphres itself.

        The heap comes first: a large edit is one transaction and fails in 1 GiB, while a small cache is only slower.
        """
        heap = min(max(machine // 4, 2048), machine // 2, 8192)
        return cls(heap, page_cache=min(max(machine * 55 // 100 - heap, 64), 65536))


def machine_memory() -> int:
    """The MiB that this machine, or this container, may use."""
    limits = [path.read_text().strip() for path in CONTAINER_LIMITS if path.exists()]
    return min([psutil.virtual_memory().total, *(int(limit) for limit in limits if limit.isdigit())]) // MIB


def free_ports(preferred: list[int]) -> list[int]:
    """Each preferred port if it is free, else another. Keeping them keeps bookmarks and other clients working."""
    with ExitStack() as held:
        return [held.enter_context(_listen(port)).getsockname()[1] for port in preferred]


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port))
    except OSError:
        return socket.create_server((HOST, 0))


def java_options(memory: Memory) -> list[str]:
    return [
        f"-Xmx{memory.heap}m",
        f"-Xms{min(memory.heap, 1024)}m",
        # Bulk writes want throughput, and nobody waits on a pause.
        "-XX:+UseParallelGC",
        # With Java's own limits on inlining, compiling takes as long as storing 200,000 references. These cut it to
        # a third, and the compiled code is no slower.
        "-XX:FreqInlineSize=80",
        "-XX:InlineSmallCode=700",
        "-XX:MaxInlineLevel=8",
        *["-XX:+UseTransparentHugePages"] * (sys.platform == "linux"),
        # Neo4j recovers from its log after an exit, but may be unsound if it carries on.
        "-XX:+ExitOnOutOfMemoryError",
        "-Dfile.encoding=UTF-8",
        "-Djava.awt.headless=true",
        "--enable-native-access=ALL-UNNAMED",
        *(f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in ("java.nio", "java.io", "sun.nio.ch")),
    ]


def neo4j_conf(bolt: int, http: int, memory: Memory) -> str:
    settings = {
        "server.default_listen_address": HOST,
        "server.default_advertised_address": HOST,
        "server.bolt.enabled": "true",
        "server.bolt.listen_address": f"{HOST}:{bolt}",
        "server.bolt.advertised_address": f"{HOST}:{bolt}",
        "server.http.enabled": "true",
        "server.http.listen_address": f"{HOST}:{http}",
        "server.http.advertised_address": f"{HOST}:{http}",
        "dbms.security.auth_enabled": "true",
        # Without it, LOAD CSV could read any of the user's files.
        "server.directories.import": "import",
        "dbms.usage_report.enabled": "false",
        "client.allow_telemetry": "false",
        "server.bolt.telemetry.enabled": "false",
        # Browser calls an error tracker and a font host even with telemetry off.
        "dbms.security.http_static_content_security_policy_header": (
            "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; "
            f"connect-src 'self' ws://{HOST}:{bolt}; frame-ancestors 'none'"
        ),
        "browser.post_connect_cmd": "; ".join(browser_style.commands()),
        "server.memory.pagecache.size": f"{memory.page_cache}m",
        # The transaction log is kept only until its changes are in the store.
        "db.tx_log.preallocate": "false",
        "db.tx_log.rotation.retention_policy": "keep_none",
        "db.tx_log.rotation.size": "8m",
        "db.checkpoint.interval.time": "1m",
        # A full disk tears the log's last, unacknowledged transaction. Neo4j then moves that tail to a zip file,
        # where by default it would never open the database again.
        "internal.dbms.tx_log.fail_on_corrupted_log_files": "false",
        # Plan each query once: not again for longer lists, nor for a compiler that Community lacks.
        "internal.cypher.use_parameter_size": "false",
        "internal.cypher.expression_engine": "interpreted",
        "internal.dbms.dump_diagnostics": "false",
        "internal.dbms.bolt.netty_server_shutdown_quiet_period": "0",
    }
    return "".join(f"{name}={value}\n" for name, value in settings.items())
