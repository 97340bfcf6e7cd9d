// Which page an address shows, and what is around every page.

import { apiPage } from "./api-page.js";
import { call, routes, session } from "./client.js";
import { count, empty, h, link, when } from "./dom.js";
import { entityPage } from "./entity.js";
import { reviewPage } from "./review.js";
import { searchPage } from "./search.js";

const PAGES = { search: searchPage, entity: entityPage, review: reviewPage };
const fill = (id, ...parts) => document.getElementById(id).replaceChildren(...parts.flat().filter(Boolean));
let leaving = new AbortController();

async function show() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  document.body.classList.add("loading");
  let page;
  try {
    page = session.token ? await chosenPage(signal) : loginPage();
  } catch (failure) {
    page = failure.status === 401 ? loginPage() : failurePage(failure);
  }
  if (signal.aborted) return;
  document.body.classList.remove("loading");
  fill("page", page);
  document.querySelector("[autofocus]")?.focus();
}

function chosenPage(signal) {
  const [dataset, page = "search", argument = ""] = location.hash.slice(2).split("/").map(decodeURIComponent);
  const signOut = () => (session.end(), show());
  const tab = (name, href, current, ...more) => h("a", { href, "aria-current": current && "page" }, name, more);
  fill("user", tab("API", "#api", location.hash === "#api"), h("bdi", session.name), h("button.quiet", { onclick: signOut }, "Sign out"));
  fill("navigation");
  if (location.hash === "#api") return apiPage();
  if (!dataset) return datasetsPage();
  const api = routes(dataset);
  const badge = h("span.pill");
  const showCount = (left, more) => badge.replaceChildren(left ? left.toLocaleString("en") + (more ? "+" : "") : "");
  fill(
    "navigation",
    h("bdi.dataset", dataset),
    tab("Search", link(dataset), page === "search"),
    tab("Review", link(dataset, "review"), page === "review", badge),
  );
  if (page !== "review") api.get("doubts/count").then(showCount, () => {});
  document.title = `${dataset} · graphres`;
  return (PAGES[page] ?? searchPage)({ dataset, api, argument, signal, showCount, reload: show });
}

function loginPage() {
  fill("navigation");
  fill("user");
  const name = h("input", { value: session.name, required: true, autocomplete: "username", maxlength: 200, pattern: ".*\\S.*", autofocus: true });
  const token = h("input", { type: "password", required: true, autocomplete: "current-password" });
  const problem = h("p.problem", { role: "alert" });
  async function onsubmit(event) {
    event.preventDefault();
    try {
      await call("GET", "openapi.json", undefined, token.value.trim().replace(/[^ -~]/g, "?"));
      session.begin(token.value.trim(), name.value.trim());
      show();
    } catch (failure) {
      problem.replaceChildren(failure.status === 401 ? "That is not the token." : failure.message);
    }
  }
  return h(
    "form.card.login",
    { onsubmit },
    h("h1", "Sign in"),
    h("label", "Your name", name, h("small", "It is saved with each of your decisions.")),
    h("label", "Token", token, h("small", "Whoever started the service gets it from ", h("code", "graphres serve --show-token"), ".")),
    problem,
    h("button.primary", "Sign in"),
  );
}

async function datasetsPage() {
  const datasets = await call("GET", "api/datasets");
  document.title = "graphres";
  if (!datasets.length) return empty("No dataset yet", h("p", "Make one with ", h("code", "graphres resolve FILE"), ", then reload this page."));
  const card = ({ name, references, entities, updated, reconcile }) =>
    h(
      "section.card.padded",
      h("h2", h("a", { href: link(name) }, h("bdi", name))),
      h("p.muted", `${count(references, "record")} in ${count(entities, "entity", "entities")} · changed ${when(updated)}`),
      h("div.actions", h("a.button.primary", { href: link(name) }, "Search"), h("a.button", { href: link(name, "review") }, "Review doubts")),
      h("details", h("summary", "Address for OpenRefine"), h("code", new URL(reconcile.slice(1), location.href).href)),
    );
  return [h("h1", "Datasets"), h("div.grid", datasets.map(card))];
}

function failurePage({ status, message }) {
  const title = { 0: "No connection", 404: "Not found", 503: "The database is not available" }[status] ?? "That did not work";
  const retry = h("button.primary", { onclick: show }, "Try again");
  const calm = status === 503 && h("p", "Every answer that was saved is safe. Try again once the database is back.");
  return empty(title, calm, h("p.detail", message), h("div.actions", status !== 404 && retry, h("a.button", { href: "#/" }, "All datasets")));
}

addEventListener("hashchange", () => (scrollTo(0, 0), show()));
show();
