// The queue of doubts. Each answer is saved before the next pair is shown.

import { session } from "./client.js";
import { count, empty, h, likelihood, link, marked, text, toast } from "./dom.js";

// For each tab, so that two people, or two windows, never get the same pair.
const reviewer = crypto.getRandomValues(new Uint32Array(2)).join("-");
/** For each dataset, this tab's answers and skips, so that they outlast a look at an entity's page. */
const trails = new Map();

export async function reviewPage({ dataset, api, signal, showCount }) {
  if (!trails.has(dataset)) trails.set(dataset, []);
  const trail = trails.get(dataset);
  const page = h("div.review");
  let question, sureToo = false, busy = false;
  const pairOf = ({ doubt }) => ({ left: doubt.left, right: doubt.right });
  const skipped = () => trail.filter((step) => step.skipped).map((step) => pairOf(step.question));

  async function advance() {
    question = null;
    question = await api.post("doubts/next", { reviewer, skipped: skipped(), sure_too: sureToo });
  }

  /** One step at a time: a key that is pressed while an answer is being saved would answer an unseen pair. */
  const step = (work) => async () => {
    if (busy) return;
    busy = true;
    document.body.classList.add("loading");
    await work().catch((failure) => toast(failure.message, { error: true }));
    document.body.classList.remove("loading");
    draw();
    busy = false;
  };
  const answer = (same) =>
    step(async () => {
      if (!question?.doubt) return;
      try {
        await api.post("decisions", { ...pairOf(question), same, by: session.name, note: "review" });
        trail.push({ question, same });
      } catch (failure) {
        if (failure.status !== 409 && failure.status !== 404) throw failure;
        toast(`Not saved. ${failure.message}`, { error: true });
        trail.push({ question, skipped: true });
      }
      await advance();
    });
  const skip = step(async () => {
    if (!question?.doubt) return;
    trail.push({ question, skipped: true });
    await advance();
  });
  const undo = step(async () => {
    const last = trail.at(-1);
    if (!last) return;
    if (!last.skipped) await api.undo([pairOf(last.question)]);
    question = trail.pop().question;
  });
  const again = step(async () => {
    trail.splice(0, Infinity, ...trail.filter((earlier) => !earlier.skipped));
    await advance();
  });
  const spotCheck = step(() => ((sureToo = true), advance()));
  const learn = step(async () => {
    toast(`Learned from the answers. Changed: ${(await api.post("learn")).summary}.`);
    await advance();
  });

  const keys = { y: answer(true), n: answer(false), s: skip, u: undo };
  const button = (style, key, label, disabled) => h(`button${style}`, { onclick: keys[key], disabled }, label, h("kbd", { "aria-hidden": "true" }, key.toUpperCase()));
  function onKey(event) {
    if (!(event.ctrlKey || event.metaKey || event.altKey || event.repeat)) keys[event.key.toLowerCase()]?.();
  }

  function draw() {
    const answered = trail.filter((earlier) => !earlier.skipped).length;
    const undoButton = button("", "u", "Undo", !trail.length);
    if (!question) return page.replaceChildren(empty("The next pair could not be fetched", h("p", "Your answers are saved."), h("div.actions", h("button.primary", { onclick: step(advance) }, "Try again"))));
    if (!sureToo) showCount(question.left, question.more);
    const left = `${question.left.toLocaleString("en")}${question.more ? "+" : ""} left`;
    page.replaceChildren(
      h("div.title", h("h1.grow", question.doubt ? "Are these the same?" : "Review"), h("p.muted", { role: "status" }, `${answered} answered · `, h("strong", left))),
      h("progress", { max: answered + question.left || 1, value: answered }),
      ...(question.doubt
        ? [pairCard(dataset, question), h("div.actions.answers", button(".yes", "y", "Same"), button(".no", "n", "Different"), button("", "s", "Skip"), undoButton)]
        : [finished(answered, undoButton)]),
    );
  }

  function finished(answered, undoButton) {
    const others = question.left ? `${count(question.left, "pair is", "pairs are")} skipped, or with another reviewer.` : "graphres is sure of the rest.";
    return empty(
      question.left ? "Nothing more for you now" : "No doubts are left",
      h("p", others, answered > 0 && " Your answers are saved. Learning from them can put similar pairs right too."),
      h(
        "div.actions",
        answered > 0 && h("button.primary", { onclick: learn }, "Learn from the answers"),
        question.left > 0 && h("button", { onclick: again }, "Look again"),
        !sureToo && h("button", { onclick: spotCheck }, "Check surer pairs"),
        trail.length > 0 && undoButton,
      ),
    );
  }

  await advance();
  draw();
  addEventListener("keydown", onKey, { signal });
  return page;
}

function pairCard(dataset, { doubt, why, sides }) {
  const head = (id, side) =>
    h("th", { scope: "col" }, h("bdi", id), h("small", h("a", { href: link(dataset, "entity", id) }, `in an entity of ${count(sides[side].size, "record")}`)));
  // Two entities are judged by all that is known of each. Two parts of one would only borrow from each other.
  const known = (name, side) => (doubt.together ? "" : text(sides[side].golden[name]?.value));
  const own = new Map(doubt.fields.map(([name, ...values]) => [name, values]));
  const names = [...new Set([...Object.keys(sides[0].golden), ...own.keys()])].filter((name) => (own.has(name) || known(name, 0) || known(name, 1)) && own.get(name)?.[0] !== doubt.left);
  function row(name) {
    const values = [0, 1].map((side) => own.get(name)?.[side] || known(name, side));
    const borrowed = (side) => values[side] && !own.get(name)?.[side] ? h("small", "from another record of its entity") : null;
    return h("tr", h("th", { scope: "row" }, h("bdi", name)), [0, 1].map((side) => h("td", marked(values[side], values[1 - side]), borrowed(side))));
  }
  const kind = doubt.together ? h("span.badge.info", "Merged now: perhaps wrongly") : h("span.badge.info", "Apart now: perhaps a miss");
  return h(
    "section.card",
    h("div.verdict", kind, likelihood(doubt.probability), h("span.muted.grow", why)),
    h("table.records.pair", h("thead", h("tr", h("td"), [doubt.left, doubt.right].map(head))), h("tbody", names.map(row))),
  );
}
