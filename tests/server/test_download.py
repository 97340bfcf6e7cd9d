import hashlib
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from graphres.core.errors import GraphresError
from graphres.store.server import download, jars

CONTENTS = {f"org/example/{name}-1.0.jar": name.encode() * 50_000 for name in ("ash", "birch", "cedar")}
JARS = [jars.Jar(hashlib.sha256(content).hexdigest(), path) for path, content in CONTENTS.items()]
ASH, BIRCH, CEDAR = JARS


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path = self.path.removeprefix("/maven/")
        self.server.asked.append(path)
        self.server.login = self.headers["Authorization"]
        if path not in self.server.files:
            return self.send_error(404)
        if self.server.busy_until > time.monotonic():
            self.send_response(429)
            self.send_header("Retry-After", "1")
            return self.end_headers()
        content = self.server.files[path]
        self.send_response(200)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        cut_off = path in self.server.cut_off_once
        self.server.cut_off_once.discard(path)
        return self.wfile.write(content[:1000] if cut_off else content)

    def log_message(self, *_):
        pass


@pytest.fixture
def repository(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.asked, server.cut_off_once = dict(CONTENTS), [], set()
        server.busy_until = 0
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("GRAPHRES_MAVEN_URL", f"http://127.0.0.1:{server.server_port}/maven/")
        yield server
        server.shutdown()


def held(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.suffix != ".lock"}


def everything():
    return {jar.name: CONTENTS[jar.path] for jar in JARS}


def test_once_fetched_the_network_is_left_alone(repository, tmp_path):
    jars.fetch(JARS, tmp_path / "new")
    jars.fetch(JARS, tmp_path / "new")
    assert held(tmp_path / "new") == everything()
    assert sorted(repository.asked) == sorted(CONTENTS)


def test_only_cut_off_and_altered_jars_are_fetched_again(repository, tmp_path):
    (tmp_path / ASH.name).write_bytes(CONTENTS[ASH.path][:-1])
    (tmp_path / BIRCH.name).write_bytes(CONTENTS[BIRCH.path].upper())
    (tmp_path / CEDAR.name).write_bytes(CONTENTS[CEDAR.path])
    (tmp_path / "tmpk3j2").write_bytes(b"left by a killed download")
    jars.fetch(JARS, tmp_path)
    assert held(tmp_path) == everything()
    assert sorted(repository.asked) == [ASH.path, BIRCH.path]


def test_a_dropped_connection_is_retried(repository, tmp_path):
    repository.cut_off_once.add(ASH.path)
    jars.fetch(JARS, tmp_path)
    assert held(tmp_path) == everything()
    assert repository.asked.count(ASH.path) == 2


def test_a_busy_repository_is_left_alone_for_as_long_as_it_asks(repository, tmp_path):
    repository.busy_until = time.monotonic() + 0.9
    jars.fetch([ASH], tmp_path)
    assert repository.asked == [ASH.path] * 2 and ASH.is_intact(tmp_path)


def test_a_jar_with_the_wrong_sum_is_never_kept(repository, tmp_path, monkeypatch):
    monkeypatch.setattr(download, "RETRIES", 0)
    repository.files[ASH.path] = b"something else"
    with pytest.raises(GraphresError, match=f"{ASH.name}.*SHA256"):
        jars.fetch([ASH], tmp_path)
    assert held(tmp_path) == {}


def test_a_mirrors_password_is_sent_but_not_shown(repository, tmp_path, monkeypatch):
    monkeypatch.setattr(download, "RETRIES", 0)
    monkeypatch.setenv("GRAPHRES_MAVEN_URL", f"http://me:s3cret@127.0.0.1:{repository.server_port}/elsewhere")
    with pytest.raises(GraphresError, match="404") as raised:
        jars.fetch([ASH], tmp_path)
    assert "s3cret" not in str(raised.value)
    assert repository.login == "Basic bWU6czNjcmV0"


def test_the_lock_list_names_each_jar_once():
    names = [jar.name for jar in jars.locked()]
    assert len(set(names)) == len(names)
    assert any(name.startswith("neo4j-browser-") for name in names)
    assert not any(name.startswith("tmp") for name in names)
