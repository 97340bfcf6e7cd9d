import os
from urllib.parse import urlsplit

import pytest
from chromium import browser  # noqa: F401

import graphres


def test_browser_logs_in_and_draws_the_entities(browser, neo4j, name, request):  # noqa: F811
    if neo4j.browser is None:
        pytest.skip("only the local server's Browser is known")
    graphres.resolve(request.config.rootpath / "examples/customers.csv", dataset=name)
    url = graphres.browse(dataset=name, show=False).url
    assert neo4j.password not in url
    page, hosts = browser.new_page(viewport={"width": 1280, "height": 860}), set()
    page.set_default_timeout(90_000)
    page.on("response", lambda response: hosts.add(urlsplit(response.url).hostname))
    page.goto(url)
    page.get_by_test_id("username").fill(neo4j.username)
    page.get_by_test_id("password").fill(neo4j.password)
    page.get_by_test_id("connect").click()
    page.get_by_text("You are connected as user").first.wait_for()
    page.get_by_test_id("editor-Run").click()
    page.locator("g.node").first.wait_for()
    assert page.locator("g.node").count() > 20 and page.locator("g.relationship").count() > 20
    assert "Tobias" in " ".join(page.locator("g.node text").all_text_contents())
    assert hosts - {None} == {"127.0.0.1"}
    if picture := os.environ.get("GRAPHRES_TEST_PICTURE"):  # the README's
        page.wait_for_timeout(4000)
        page.screenshot(path=picture)
    page.close()
