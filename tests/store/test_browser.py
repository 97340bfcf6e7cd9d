import os
from urllib.parse import urlsplit

import polars as pl
import pytest
from chromium import browser  # noqa: F401
from typer.testing import CliRunner

import graphres
from graphres.cli import app
from graphres.store import browser_style


def test_browser_draws_what_was_decided_in_its_colours(browser, neo4j, name, request):  # noqa: F811
    if neo4j.browser is None:
        pytest.skip("only the local server's Browser is known")
    graphres.resolve(request.config.rootpath / "examples/customers.csv", dataset=name)
    graphres.different("c13", "c08", by="Ada", dataset=name)
    view = graphres.browse("c01", dataset=name, show=False)
    assert neo4j.password not in view.url
    page, hosts = browser.new_page(viewport={"width": 1280, "height": 1000}), set()
    page.set_default_timeout(60_000)
    page.on("response", lambda response: hosts.add(urlsplit(response.url).hostname))
    page.goto(view.url)
    page.get_by_test_id("username").fill(neo4j.username)
    page.get_by_test_id("password").fill(neo4j.password)
    page.get_by_test_id("connect").click()
    page.get_by_text('"autoComplete": false').first.wait_for()
    page.get_by_test_id("editor-Run").click()
    page.locator("g.node").first.wait_for()
    page.locator("g.node").first.hover(force=True)  # Browser then draws again, with the styles that its legend added
    page.wait_for_timeout(1_000)
    if folder := os.environ.get("GRAPHRES_TEST_PICTURES"):  # the manual's
        page.mouse.move(0, 0)
        page.wait_for_timeout(1_000)
        page.get_by_test_id("frame").first.screenshot(path=f"{folder}/browser.png")

    def colours(selector):
        return page.locator(selector).evaluate_all("marks => marks.map(mark => mark.getAttribute('fill'))")

    assert set(colours("g.node circle.b-outline")) == {browser_style.BLUE, browser_style.GREEN}
    arrows, results = colours("g.relationship path.b-outline"), view.table["result"].to_list()
    assert len(arrows) == len(results), "Browser added links of its own"
    assert (arrows.count(browser_style.GREEN), arrows.count(browser_style.RED)) == (results.count("member"), 1)
    assert "Margarethe" in " ".join(page.locator("g.node text").all_text_contents())
    assert "…" not in "".join(page.locator("g.relationship text").all_text_contents())
    assert hosts - {None} == {"127.0.0.1"}
    page.close()


def test_settled_pairs_leave_the_views_on_a_server_given_by_uri(name, neo4j, cypher, monkeypatch):
    monkeypatch.setenv("NEO4J_PASSWORD", neo4j.password)
    ids = pl.DataFrame({"id": list("abcdef")})
    clusters = {"one": [1, 1, 2, 2, 3, 4], "two": [1, 1, 2, 2, 3, 3], "three": [1, 2, 3, 4, 5, 6]}
    systems = {tool: ids.with_columns(cluster=pl.Series(found)) for tool, found in clusters.items()}
    graphres.resolve(ids, systems=systems, method="majority-vote", dataset=name)

    def pairs(view):
        found = graphres.browse(view=view, dataset=name, uri=neo4j.uri)
        assert found.url is None and len(cypher(found.query)) == len(found.table)
        return sorted(row["left"] + row["right"] for row in found.table.to_dicts())

    assert pairs("disputed") == ["ab", "cd", "ef"] and "ab" in pairs("weakest")
    graphres.same("a", "b", dataset=name)
    graphres.different("e", "f", by="Ada", dataset=name)
    assert pairs("disputed") == ["cd"] and "ab" not in pairs("weakest")
    said = CliRunner().invoke(app, ["browse", "e", "--dataset", name, "--uri", neo4j.uri]).output
    assert all(part in said for part in ("different, by Ada", "graphres same A B", ":style {", "MATCH"))
