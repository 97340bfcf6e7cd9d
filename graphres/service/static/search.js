// The search page.

import { count, empty, h, link, text } from "./dom.js";

const SUMMARY = 220;

export async function searchPage({ dataset, api, argument, reload }) {
  const hits = await api.get("search", { q: argument });
  const go = (words) => (words === argument ? reload() : (location.hash = link(dataset, "search", words)));
  const exact = hits.filter((hit) => hit.exact);
  const similar = hits.filter((hit) => !hit.exact);
  const list = (title, some) =>
    some.length > 0 &&
    h("section.card", h("h2", title), h("ul.rows", some.map((hit) => h("li", h("a.hit", { href: link(dataset, "entity", hit.entity) }, summary(hit))))));
  const nothing = argument
    ? empty("Nothing found", h("p", "No record holds “", h("bdi", argument), "”, or a name like it. Try fewer words."))
    : empty("No records", h("p", "This dataset is empty."));
  return [
    searchForm(argument, go),
    list(argument ? "Found" : "The entities with the most records", exact),
    list("Similar names", similar),
    !hits.length && nothing,
  ];
}

export function searchForm(value, go) {
  const hint = "A name, an id or any other detail";
  const input = h("input", { type: "search", value, maxlength: 200, dir: "auto", placeholder: hint, "aria-label": hint, autofocus: true });
  const onsubmit = (event) => (event.preventDefault(), go(input.value.trim()));
  return h("form.search", { onsubmit, role: "search" }, input, h("button.primary", "Search"));
}

export function summary({ name, size, reference, fields }) {
  const details = [...new Set([reference, ...Object.values(fields).map(text)])].filter((value) => value && value !== name);
  return [
    h("div.grow", h("strong.line", h("bdi", name)), h("div.muted.line", details.map((value, at) => [at > 0 && " · ", h("bdi", value.slice(0, SUMMARY))]))),
    h("span.badge.plain", count(size, "record")),
  ];
}
