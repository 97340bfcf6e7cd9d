import json
import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import pandas
import polars as pl
import pytest
import reconciler

import graphres
from graphres.commands.entity import sentence
from graphres.service import app, guard, tokens
from graphres.store import dataset as datasets

TOBIAS = {"name": "Tobias Lindkvist", "email": "tobias.l@example.org", "city": "Fenwick", "born": "1984-11-23"}
STRANGER = {"name": "Zuleika Vandersloot", "email": "zv@example.com", "phone": 5550999, "born": "1933-02-01"}


def test_match_add_and_read_back(http, customers, name):
    at = f"/api/datasets/{name}"
    known, unknown = http.post(f"{at}/match", json={"records": [TOBIAS, STRANGER]}).json()["results"]
    assert (known[0]["entity"], unknown) == (customers.entities["c02"], [])
    for records in ([{"id": 1, **TOBIAS}, STRANGER], [{"id": 1, **TOBIAS}, {"id": 1, **STRANGER}]):
        assert http.post(f"{at}/match", json={"records": records}).json()["results"] == [known, unknown]
    refused = http.post(f"{at}/add", json={"records": [{"id": "c02", **STRANGER}]}).json()["detail"]
    assert 'send "yes": true' in refused and "--" not in refused and "frame" not in refused

    added = http.post(f"{at}/add", json={"records": [{"id": "n/1 ?", **TOBIAS}]}).json()
    assert added["results"][0]["entity"] == customers.entities["c02"] and added["changes"]["added"] == 1
    entity = http.get(f"{at}/entities/n%2F1%20%3F", params={"why": True}).json()
    assert {"c02", "c10", "n/1 ?"} <= {member["id"] for member in entity["references"]}
    assert entity["golden"]["email"]["value"] == "tobias.l@example.org"
    assert [event["command"] for event in entity["history"]] == ["add", "resolve"]
    assert len(entity["links"]) == len(entity["references"]) - 1 and "They agree on" in entity["links"][0]["why"]
    household = http.get(f"{at}/entities/c01", params={"why": True}).json()["related"]
    assert [relative["entity"] for relative in household] == [customers.entities["c08"]]
    explained = http.get(f"{at}/explain", params={"left": "c02", "right": "c10"}).json()
    assert explained["probability"] == graphres.explain("c02", "c10", dataset=name).probability


def test_it_follows_other_commands_down_to_an_empty_dataset_and_does_not_wait_for_them(http, customers, name):
    at = f"/api/datasets/{name}"

    def found():
        return http.post(f"{at}/match", json={"records": [STRANGER]}).json()["results"][0]

    assert found() == []
    graphres.add(pl.DataFrame([{"id": "z", **STRANGER}]), dataset=name, quiet=True)
    with datasets.existing(name, None):
        assert found()[0]["reference"] == "z"

    graphres.remove([*customers.entities, "z"], dataset=name)
    assert found() == http.get(f"{at}/search").json() == http.get(f"{at}/search?q=Tobias").json() == []
    assert http.post(f"{at}/doubts/next", json={"reviewer": "Ada"}).json()["left"] == 0


def test_search_finds_ids_words_and_misspelt_names(http, unchanging):
    customers, name = unchanging, unchanging.dataset

    def first(text):
        hits = http.get(f"/api/datasets/{name}/search", params={"q": text}).json()
        return (hits[0]["entity"], hits[0]["exact"]) if hits else None

    jose = customers.entities["c06"]
    assert first("c06") == first(jose) == first("ALBARRÁN, jose") == first("48 foundry") == (jose, True)
    assert first("Jose Albaran") == (jose, False)
    assert first(".* \\E(") is None


def test_taking_out_and_joining_move_whole_entities(http, doubtful, name, groups):
    at = f"/api/datasets/{name}"
    pairs = http.post(f"{at}/take-out", json={"reference": "w", "by": "Ada"}).json()["pairs"]
    assert groups() == ["ab", "cd", "xyz"]
    refused = http.post(f"{at}/join", json={"left": "w", "right": "z", "by": "Bo"})
    assert refused.status_code == 409 and groups() == ["ab", "cd", "xyz"]
    assert {decision["by"] for decision in http.get(f"{at}/decisions").json()} == {"Ada"}
    for pair in pairs:
        assert http.delete(f"{at}/decisions", params=pair).is_success
    assert http.post(f"{at}/join", json={"left": "a", "right": "z", "by": "Bo"}).is_success
    assert groups() == ["abwxyz", "cd"]


def test_two_reviewers_never_get_the_same_doubt(http, doubtful, name, groups):
    def review(who):
        answered = []
        while doubt := http.post(f"/api/datasets/{name}/doubts/next", json={"reviewer": who}).json()["doubt"]:
            answer = {"left": doubt["left"], "right": doubt["right"], "same": not doubt["together"], "by": who}
            assert http.post(f"/api/datasets/{name}/decisions", json=answer).is_success
            answered.append(doubt["left"] + doubt["right"])
        return answered

    assert http.get(f"/api/datasets/{name}/doubts/count").json() == 4
    with ThreadPoolExecutor() as pool:
        first, second = pool.map(review, ["Ada", "Bo"])
    assert first and second and sorted(first + second) == ["ab", "cd", "ef", "gh"]
    assert groups() == ["ef", "gh", "wxyz"]


def test_a_reconciliation_client_matches_a_column(http, unchanging):
    customers, name = unchanging, unchanging.dataset
    path = next(found["reconcile"] for found in http.get("/api/datasets").json() if found["name"] == name)
    address = str(http.base_url.join(path))
    sheet = pandas.DataFrame({"who": ["Tobias Lindqvist", "Hanelore Vasquez"], "town": ["Fenwick", "Millbrook"]})
    found = reconciler.reconcile(
        sheet["who"], property_mapping={"city": sheet["town"]}, reconciliation_endpoint=address
    )
    assert list(found["id"]) == [customers.entities["c02"], customers.entities["c09"]] and found["match"][0]

    manifest = httpx.get(address, headers={"Origin": "http://127.0.0.1:3333"}, trust_env=False)
    assert manifest.headers["Access-Control-Allow-Origin"] == "http://127.0.0.1:3333"
    suggest = manifest.json()["suggest"]["property"]
    columns = httpx.get(suggest["service_url"] + suggest["service_path"] + "&prefix=cit", trust_env=False)
    assert columns.json()["result"] == [{"id": "city", "name": "city"}]
    extend = json.dumps({"ids": [found["id"][0]], "properties": [{"id": "city"}]})
    rows = httpx.post(address, data={"extend": extend}, trust_env=False).json()["rows"]
    assert rows == {found["id"][0]: {"city": [{"str": "Fenwick"}]}}

    limited = path.split("=")[1]
    assert http.get("/api/datasets", headers={"Authorization": f"Bearer {limited}"}).status_code == 401


def test_every_route_needs_the_token(http):
    token = http.headers["Authorization"].split()[1]
    routes = [(method, path) for path, ways in http.get("/openapi.json").json()["paths"].items() for method in ways]
    for method, path in [*routes, ("get", "/openapi.json"), ("get", "/unknown")]:
        for wrong in ("", "Bearer", "Bearer wrong", f"Basic {token}"):
            assert http.request(method, path, headers={"Authorization": wrong}).status_code == 401
    assert http.get("/api/datasets", params={"token": token}, headers={"Authorization": ""}).status_code == 401


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "other.example"}, 403),
        ({"Host": "127.0.0.1.other.example"}, 403),
        ({"Host": "["}, 403),
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:3333"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "localhost:9000", "Origin": "http://localhost:9000"}, 200),
        ({"Host": "proxy.example", "Origin": "https://proxy.example"}, 200),
    ],
)
def test_other_sites_are_refused_even_with_the_token(http, headers, status):
    response = http.get("/api/datasets", headers=headers)
    assert response.status_code == status and "Access-Control-Allow-Origin" not in response.headers


def test_bad_input_is_told_its_cause(http, unchanging, monkeypatch):
    name = unchanging.dataset

    def refusal(path, **request):
        response = http.post(f"/api/datasets/{path}", **request)
        return f"{response.status_code} {response.json()['detail']}"

    assert refusal("nobody/match", json={"records": [TOBIAS]}).startswith("404 There is no dataset nobody")
    assert "422 body.records: List should have at most 1000" in refusal(
        f"{name}/match", json={"records": [TOBIAS] * 1001}
    )
    as_json = {"Content-Type": "application/json"}
    assert refusal(f"{name}/match", content=b'{"records": [{"a": "\\ud800"}]}', headers=as_json).startswith("422")
    assert "Content-Type" in refusal(f"{name}/match", content=json.dumps({"records": [TOBIAS]}))
    assert refusal(f"{name}/match", json={"records": [{"name": {"given": "Ann"}}]}).count("records.0.name") == 1
    decision = {"left": "c01", "right": "nobody", "same": True, "by": "Ada"}
    assert refusal(f"{name}/decisions", json=decision).startswith("404") and "by" in refusal(f"{name}/join", json={})
    monkeypatch.setattr(guard, "BODY_BYTES", 1_000)
    assert refusal(f"{name}/match", content=b" " * 2_000, headers=as_json).startswith("413")
    assert refusal(f"{name}/match", content=iter([b" " * 600] * 2), headers=as_json).startswith("413")


def test_the_command_listens_on_loopback_with_a_private_random_token(neo4j):
    command = [sys.executable, "-m", "graphres", "serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        try:
            said = next(line for line in process.stdout if line.startswith("Serving at http://127.0.0.1:"))
            headers = {"Authorization": f"Bearer {tokens.token()}"}
            assert httpx.get(f"{said.split()[-1]}api/datasets", headers=headers, timeout=60, trust_env=False).is_success
        finally:
            process.terminate()
        assert tokens.token() not in said + process.stdout.read() and len(tokens.token()) > 40
    assert os.name == "nt" or tokens.token_file().stat().st_mode & 0o077 == 0


def test_answers_are_sent_without_waiting_for_an_acknowledgement():
    with app.listen(0) as listener, socket.create_connection(listener.getsockname()), listener.accept()[0] as accepted:
        assert accepted.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def test_the_evidence_on_pages_is_put_in_plain_words():
    clues = [
        graphres.Clue("region (R2)", "keeper", "architect", "nothing shared"),
        graphres.Clue("topics (R4)", "", "", "cosine 0.80", 1.0),
        graphres.Clue("concepts (R6)", "", "", "cosine 0.70", 1.0),
        graphres.Clue("region", "North", "N", "equal", 1.0),
    ]
    assert sentence(clues) == "They agree on region. They are alike in subject. They differ in the words near the name."


def test_a_taken_port_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(graphres.InputError, match="--port"):
        app.listen(taken.getsockname()[1])
