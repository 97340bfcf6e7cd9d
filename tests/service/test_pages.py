import os
import socket
from urllib.parse import urlsplit

import pytest
from chromium import browser  # noqa: F401
from playwright.sync_api import expect

import graphres

expect.set_options(timeout=30_000)


@pytest.fixture
def sign_in(browser):  # noqa: F811
    context, hosts, errors = browser.new_context(viewport={"width": 1280, "height": 900}), set(), []
    context.set_default_timeout(30_000)
    context.on("request", lambda request: hosts.add(urlsplit(request.url).hostname))
    context.on("weberror", lambda error: errors.append(error.error))

    def sign_in(http, place, token=None):
        page = context.new_page()
        page.goto(f"{http.base_url}/#{place}")
        page.get_by_label("Your name").fill("Ada")
        page.get_by_label("Token").fill(token or http.headers["Authorization"].split()[1])
        page.keyboard.press("Enter")
        return page

    yield sign_in
    context.close()
    assert (hosts, errors) == ({"127.0.0.1"}, [])


def test_search_then_take_out_undo_and_join(sign_in, http, customers, name):
    page = sign_in(http, f"/{name}")
    page.get_by_role("searchbox").fill("nobody at all")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Nothing found")).to_be_visible()
    page.get_by_role("searchbox").fill("margarethe")
    page.keyboard.press("Enter")
    page.locator(".card:has(h2:text-is('Found')) .hit").first.click()
    expect(page.locator(".records mark", has_text="Ln")).to_be_visible()
    expect(page.locator(".card", has_text="Why these records")).to_contain_text("They agree on")
    if folder := os.environ.get("GRAPHRES_TEST_PICTURES"):  # the manual's
        page.evaluate("document.querySelector('.dataset').textContent = 'customers'")
        page.screenshot(path=f"{folder}/entity.png", full_page=True)

    page.get_by_label("Take out c13").click()
    expect(page.locator(".card", has_text="History")).to_contain_text("Ada decided that")
    assert graphres.explain("c13", dataset=name).members["id"].to_list() == ["c13"]
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_label("Take out c13")).to_be_visible()

    page.get_by_role("button", name="Join with another").click()
    page.get_by_role("searchbox").fill("c08")
    page.keyboard.press("Enter")
    page.locator("dialog").get_by_role("button", name="Join").first.click()
    expect(page.get_by_label("Take out c08")).to_be_visible()
    assert graphres.explain("c08", "c13", dataset=name).together


def test_doubts_are_answered_by_keyboard(sign_in, http, doubtful, name, groups):
    page = sign_in(http, f"/{name}/review")
    status = page.locator(".title [role=status]")
    expect(page.locator(".pair")).to_contain_text("=1+1 <b>bold</b>")
    for key, count, shown in [
        ("n", "1 answered · 3 left", "Cy Rowe"),
        ("u", "0 answered · 4 left", "Anne Lee"),
        ("s", "0 answered · 4 left", "Cy Rowe"),
        ("y", "1 answered · 3 left", "Bob Tan"),
        ("n", "2 answered · 2 left", "Di Cox"),
        ("n", "3 answered · 1 left", "1 pair is skipped"),
    ]:
        page.keyboard.press(key)
        expect(page.locator(".review")).to_contain_text(shown)
        expect(status).to_have_text(count)
    assert groups() == ["ab", "ef", "wxyz"]
    assert graphres.export(dataset=name, decisions=True)["by"].to_list() == ["Ada"] * 3


def test_a_wrong_token_and_the_api_page(sign_in, http):
    page = sign_in(http, "api", "wrong")
    expect(page.get_by_role("alert")).to_have_text("That is not the token.")
    page.get_by_label("Token").fill(http.headers["Authorization"].split()[1])
    page.keyboard.press("Enter")
    page.get_by_text("The stored datasets.").click()
    page.get_by_role("button", name="Send").first.click()
    expect(page.get_by_text("Answer: 200")).to_be_visible()


def test_a_stopped_database_is_explained(sign_in, serve):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        with serve(f"bolt://127.0.0.1:{unheard.getsockname()[1]}") as http:
            expect(sign_in(http, "/people").get_by_text("The database is not available")).to_be_visible()
            assert http.get("/api/datasets").status_code == 503
