// Building blocks of the pages. A user's text only ever becomes a text node, never markup.

/** An element. `tag` may carry classes, as in "p.muted". Attributes that start with "on" are listeners. */
export function h(tag, ...parts) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  element.classList.add(...classes);
  for (const part of parts.flat(Infinity)) {
    if (part?.constructor === Object) {
      for (const [key, value] of Object.entries(part)) {
        if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
        else if (value !== false && value != null) element.setAttribute(key, value);
      }
    } else if (part !== false && part != null) element.append(part);
  }
  return element;
}

export const text = (value) => (Array.isArray(value) ? value.join("; ") : (value ?? ""));
export const count = (number, one, many = `${one}s`) => `${number.toLocaleString("en")} ${number === 1 ? one : many}`;
export const when = (time) => new Date(time).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
export const link = (dataset, ...path) => `#/${[dataset, ...path].map(encodeURIComponent).join("/")}`;

export function percent(probability) {
  if (probability > 0.99) return "over 99%";
  return probability < 0.01 ? "under 1%" : `${Math.round(100 * probability)}%`;
}

export function likelihood(probability) {
  const level = probability >= 0.9 ? "good" : probability >= 0.1 ? "unsure" : "plain";
  return h(`span.badge.${level}`, `${percent(probability)} likely`);
}

export function empty(title, ...explanation) {
  return h("section.card.empty", h("h2", title), explanation);
}

const LONG = 300;
/** More words than this are prose. */
const PROSE = 12;
const pieces = (value) => value.match(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|[\p{L}\p{M}\p{N}]+|[^]/gu) ?? [];
const pattern = (value) => value.replace(/\d+/g, "0");
const isWord = (piece) => /[\p{L}\p{N}]/u.test(piece);

/** The value, with the words marked that `other` lacks. A long one is cut short until it is asked for. */
export function marked(value, other) {
  value = text(value);
  if (!value) return h("span.blank", "empty");
  const own = pieces(value);
  const others = pieces(text(other).toLowerCase());
  const known = new Set(others);
  // Between numbers of one pattern the order counts too: 03/09/1971 is not 09/03/1971.
  const inOrder = pattern(value) === pattern(text(other)) && !/\p{L}/u.test(value);
  const lacking = (piece, at) => isWord(piece) && (inOrder ? piece !== others[at] : !known.has(piece.toLowerCase()));
  // Marks say nothing where only spaces and punctuation differ, nor in prose that is another text altogether.
  const words = own.filter(isWord);
  const sameLetters = !inOrder && words.join("").toLowerCase() === others.filter(isWord).join("") && !/\d[.,]\d/.test(value + " " + text(other));
  const otherText = words.length > PROSE && own.filter(lacking).length > words.length / 2;
  const differs = (piece, at) => known.size > 0 && !sameLetters && !otherText && lacking(piece, at);
  function shown(most) {
    let room = most;
    const fitting = own.filter((piece) => (room -= piece.length) + piece.length > 0);
    return h("bdi", fitting.map((piece, at) => (differs(piece, at) ? h("mark", piece.slice(0, most)) : piece.slice(0, most))));
  }
  if (value.length <= LONG) return shown(LONG);
  const more = h("button.quiet", { onclick: () => cut.replaceWith(shown(Infinity)) }, "Show all");
  const cut = h("span", shown(LONG), "… ", more);
  return cut;
}

let fading;

/** A message that stays for a while, perhaps with a button that undoes what it reports. */
export function toast(message, { undo, error } = {}) {
  const box = document.getElementById("toast");
  const close = () => box.replaceChildren();
  const button = undo && h("button", { onclick: () => (close(), undo()) }, "Undo");
  box.replaceChildren(h(error ? "div.error" : "div", h("span", message), button, h("button", { onclick: close }, "Close")));
  clearTimeout(fading);
  fading = setTimeout(close, 15000);
}
