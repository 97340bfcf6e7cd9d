// An entity's page, and the corrections that start from it.

import { session } from "./client.js";
import { count, h, likelihood, link, marked, percent, text, toast, when } from "./dom.js";
import { searchForm, summary } from "./search.js";

const RECORDS = 30;
const COMMANDS = {
  resolve: "The dataset was resolved",
  add: "Records were added or updated",
  remove: "Records were removed",
  same: "A decision joined records",
  different: "A decision parted records",
  undo: "A decision was taken back",
  review: "Answers to doubts were applied",
};

export async function entityPage({ dataset, api, argument, reload }) {
  const entity = await api.get(`entities/${encodeURIComponent(argument)}`, { why: true });
  document.title = `${entity.name} · graphres`;
  const record = (id) => h("a.id", { href: link(dataset, "entity", id) }, h("bdi", id));

  /** Make a change, then show the entity of a record that stays, since this entity's id may retire. */
  async function change(work, done, stays = entity.references[0].id) {
    document.body.classList.add("loading");
    try {
      const { pairs } = (await work()) ?? {};
      toast(done, { undo: pairs && (() => change(() => api.undo(pairs), "Undone.", stays)) });
      history.replaceState(null, "", link(dataset, "entity", stays));
    } catch (failure) {
      toast(failure.message, { error: true });
    }
    reload();
  }
  const by = session.name;
  const join = (other) => change(() => api.post("join", { left: entity.references[0].id, right: other, by }), "Joined.");
  const takeOut = (id) =>
    change(() => api.post("take-out", { reference: id, by }), `Record ${id} was taken out.`, entity.references.find((other) => other.id !== id).id);
  const undo = (decision) => change(() => api.undo([decision]), "The decision was taken back.");

  const reason = ({ left, right, probability, why }) =>
    h("li", h("div.grow", h("div", record(left), " and ", record(right)), h("div.muted", why)), likelihood(probability));
  const vouched = ({ left, right, by }) =>
    h("li", h("div.grow", h("div", record(left), " and ", record(right)), h("div.muted", h("bdi", by), " said that they are the same.")), h("span.badge.good", "decided"));
  const ruled = (column) => h("li", h("div.grow", "Records with the same ", h("bdi", column), " are always one entity here."), h("span.badge.good", "rule"));
  const other = (id, name, reference, why, badge) =>
    h(
      "li",
      h("div.grow", h("a.line", { href: link(dataset, "entity", id) }, h("bdi", name)), h("div.muted", why)),
      badge,
      h("button", { onclick: () => join(reference) }, "Join"),
    );
  const others = [
    ...entity.neighbours.map(({ entity: id, name, link: pair }) => other(id, name, pair.right, pair.why, likelihood(pair.probability))),
    ...entity.related.map(({ entity: id, name, reference, why }) => other(id, name, reference, why, h("span.badge.info", "related"))),
  ];
  const alone = entity.references.length === 1;
  return [
    h(
      "div.title",
      h("div.grow", h("h1.line", h("bdi", entity.name)), h("p.muted", `${count(entity.references.length, "record")} · entity ${entity.entity}`)),
      h("button", { onclick: () => chooseEntity(api, entity, join) }, "Join with another entity…"),
    ),
    recordsCard(entity, alone ? null : takeOut),
    h(
      "div.grid",
      listCard(
        "Why these records belong together",
        [...entity.rules.map(ruled), ...entity.decisions.filter((decision) => decision.same).map(vouched), ...entity.links.map(reason)],
        alone ? "It has only one record." : "The labels that the run was given say so.",
      ),
      listCard("Related and similar entities", others, "No other entity comes close."),
    ),
    listCard("History", events(entity, record, undo), "Nothing has changed it."),
  ];
}

function listCard(title, items, otherwise) {
  return h("section.card", h("h2", title), items.length ? h("ul.rows", items) : h("p.muted.none", otherwise));
}

function recordsCard({ references, golden }, takeOut) {
  const card = h("section.card");
  const names = Object.keys(references[0].fields).filter((name) => references.some(({ id, fields }) => ![id, ""].includes(text(fields[name]))));
  const many = references.length > 1;
  // In a large entity, the records that are least sure to belong are the ones to look at.
  const ordered = references.length > RECORDS ? [...references].sort((a, b) => a.confidence - b.confidence) : references;
  const head = ({ id, confidence }) =>
    h("th", { scope: "col" }, h("bdi", id), many && h(confidence < 0.9 ? "small.warn" : "small", `${percent(confidence)} sure`));
  function show(most) {
    const shown = ordered.slice(0, most);
    const row = (name) =>
      h(
        "tr",
        h("th", { scope: "row" }, h("bdi", name)),
        many && h("td.golden", name in golden && marked(golden[name].value)),
        shown.map(({ fields }) => h("td", marked(fields[name], golden[name]?.value))),
      );
    const button = ({ id }) => h("td", h("button.quiet", { onclick: () => takeOut(id), "aria-label": `Take out ${id}` }, "Take out"));
    const table = h(
      "table.records",
      h("thead", h("tr", h("td"), many && h("th.golden", { scope: "col" }, "Golden record", h("small", "the best of each")), shown.map(head))),
      h("tbody", names.map(row)),
      takeOut && h("tfoot", h("tr", h("td"), h("td.golden"), shown.map(button))),
    );
    const hidden = references.length - shown.length;
    card.replaceChildren(
      h("h2", "Records", many && h("small", h("mark", "Marked"), " words differ from the golden record")),
      h("div.scroll", { tabindex: 0 }, table),
      hidden ? h("p.none.muted", `The least sure ${shown.length} are shown. `, h("button.quiet", { onclick: () => show(most + RECORDS) }, "Show more")) : "",
    );
  }
  show(RECORDS);
  return card;
}

function events({ history, decisions }, record, undo) {
  const runs = history.map(({ at, command, absorbed }) => [
    at,
    [`${COMMANDS[command] ?? command}.`, absorbed.length > 0 && ` It took over from ${absorbed.slice(0, 5).join(", ")}${absorbed.length > 5 ? " and others" : ""}.`],
  ]);
  const said = decisions.map((decision) => [
    decision.at,
    [h("strong", h("bdi", decision.by)), " decided that ", record(decision.left), " and ", record(decision.right), decision.same ? " are the same." : " are different.",
      decision.note && h("span.muted", " Note: ", h("bdi", decision.note))],
    h("button.quiet", { onclick: () => undo(decision) }, "Take back"),
  ]);
  return [...runs, ...said]
    .sort(([a], [b]) => new Date(b) - new Date(a))
    .map(([at, what, button]) => h("li", h("time.muted", when(at)), h("div.grow", what), button));
}

function chooseEntity(api, entity, join) {
  const results = h("ul.rows");
  async function find(words) {
    const row = (hit) => h("li", summary(hit), h("button", { onclick: () => (dialog.close(), join(hit.reference)) }, "Join"));
    const found = await api.get("search", { q: words }).then(
      (hits) => hits.filter((hit) => hit.entity !== entity.entity).map(row),
      (failure) => [h("li.problem", failure.message)],
    );
    results.replaceChildren(...(found.length ? found : [h("li.muted", "No other entity was found.")]));
  }
  const title = h("div.title", h("h2.grow.line", "Join ", h("bdi", entity.name), " with…"), h("button", { onclick: () => dialog.close() }, "Cancel"));
  const dialog = h("dialog", { onclose: () => dialog.remove() }, title, searchForm("", find), results);
  document.body.append(dialog);
  dialog.showModal();
}
