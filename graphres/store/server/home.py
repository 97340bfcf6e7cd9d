"""The files of one local server, in a folder that only this user can enter."""

import hashlib
import json
import os
import secrets
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from graphres.core import folders

USERNAME = "neo4j"
DATABASE = "neo4j"
HASH_ROUNDS = 1024
RESERVE_MIB = 32


@dataclass(frozen=True)
class Home:
    root: Path

    @classmethod
    def current(cls) -> "Home":
        return cls(folders.home() / "neo4j")

    @property
    def lock(self) -> Path:
        """Held while the server is started or stopped."""
        return self.root / "start.lock"

    @property
    def lease(self) -> Path:
        """The server runs only while this holds its token. Its modification time is that of the last use."""
        return self.root / "lease"

    @property
    def first_start(self) -> Path:
        """Exists until the first start has succeeded. Neo4j cannot open a store that a kill left half made."""
        return self.root / "first-start"

    @property
    def password_file(self) -> Path:
        return self.root / "password"

    @property
    def reserve(self) -> Path:
        return self.root / "reserve"

    @property
    def logs(self) -> Path:
        return self.root / "logs"

    @property
    def console(self) -> Path:
        """What the server has printed since it was last started."""
        return self.logs / "console.log"

    def is_new(self) -> bool:
        """Whether no server has ever stored anything here."""
        return self.first_start.exists() or not (self.root / "data").exists()

    def create(self) -> None:
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.root.chmod(0o700)

    def write(self, name: str, text: str) -> None:
        """Replace a file whole, readable by this user only."""
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_name(path.name + ".partial")
        partial.touch(mode=0o600)
        with partial.open("w", encoding="utf-8", newline="\n") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)

    def ports(self) -> list[int]:
        """The Bolt and HTTP ports of the last start, or zeros."""
        path = self.root / "ports.json"
        return json.loads(path.read_text()) if path.exists() else [0, 0]

    def keep_ports(self, ports: list[int]) -> None:
        self.write("ports.json", json.dumps(ports))

    def password(self) -> str:
        return self.password_file.read_text().strip()

    def free_mib(self) -> int:
        return shutil.disk_usage(self.root).free // 2**20

    def keep_reserve(self) -> None:
        """Hold some disk space while there is plenty, so that the server can still start once the disk is full."""
        if not self.reserve.exists() and self.free_mib() > 4 * RESERVE_MIB:
            # Random, so that a compressing file system really sets the space aside.
            self.reserve.write_bytes(os.urandom(2**20) * RESERVE_MIB)

    def spend_reserve_if_full(self) -> None:
        if self.free_mib() < RESERVE_MIB:
            self.reserve.unlink(missing_ok=True)

    def begin_logs(self) -> None:
        """Only the last two starts keep their logs."""
        previous = self.root / "logs-previous"
        shutil.rmtree(previous, ignore_errors=True)
        # There may be none, and Windows refuses to move a folder while a file in it is open.
        with suppress(OSError):
            self.logs.rename(previous)
        self.logs.mkdir(exist_ok=True)

    def prepare_data(self) -> None:
        """Leave `data` such that the server can start on it, and accepts the password."""
        data = self.root / "data"
        if self.is_new():
            self.first_start.touch()
            if data.exists():
                # Set aside and not deleted, in case the user has since put a backup there.
                data.rename(self.root / f"unfinished-{secrets.token_hex(4)}")
        elif self.password_file.exists():
            return
        # Logins live in the system database, which the server makes anew around the graph that it finds.
        for part in ("databases", "transactions"):
            shutil.rmtree(data / part / "system", ignore_errors=True)
        password = secrets.token_hex(24)
        self.write("data/dbms/auth.ini", _initial_user(password))
        self.write(self.password_file.name, password + "\n")


def _initial_user(password: str) -> str:
    """The line that `neo4j-admin dbms set-initial-password` writes.

    That tool would cost the start of a second Java, and it takes the password as an argument, for all to see.
    """
    salt = secrets.token_bytes(32)
    digest = salt + password.encode()
    for _ in range(HASH_ROUNDS):
        digest = hashlib.sha256(digest).digest()
    return f"{USERNAME}:SHA-256,{digest.hex().upper()},{salt.hex().upper()},{HASH_ROUNDS}:\n"
