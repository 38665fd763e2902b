// The report, and the small pieces that every part of the page is built from.

/** The value in an element that holds gzipped JSON in base 64. */
function unpack(id) {
  const text = atob(document.getElementById(id).textContent);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

const report = await unpack("data");
const classes = new Map(report.classes.map((each) => [each.id, each]));
const QUANTITIES = { latency: "Latency", "inverse-throughput": "Inverse throughput", uops: "Uops", port: "Port pressure" };

/** An element. Strings among its children become text, never markup; null, undefined and false are left out. */
function el(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat(Infinity)) {
    if (child != null && child !== false) node.append(child);
  }
  return node;
}

const byId = (id) => document.getElementById(id);
const styled = (tag, className, ...children) => el(tag, { className }, children);
const count = (number) => number.toLocaleString("en-US");
const cycles = (number) => (number == null ? "" : number.toFixed(2));
const portsText = (usage) => usage.uses.map((use) => `${use.count}*${use.ports}`).join("+");

/** A term's entry in the list at the end of the page. */
const meanings = new Map([...document.querySelectorAll(".terms dt")].map((term) => [term.textContent, term.nextElementSibling.textContent]));
const meaning = (term) => meanings.get(term) ?? "";
const tag = (kind, text = kind) => el("span", { className: `tag ${kind}`, title: kind === text ? meaning(kind) : "" }, text);

/** Adds to a map of lists. */
function append(lists, key, value) {
  if (!lists.has(key)) lists.set(key, []);
  lists.get(key).push(value);
}

function figure(measured) {
  if (!measured) return "";
  if (measured.kind === "split") return `~${cycles(measured.cycles)}`;
  if (!measured.upper_bound) return cycles(measured.cycles);
  return measured.low ? `${cycles(measured.low)} to ${cycles(measured.cycles)}` : `\u2264 ${cycles(measured.cycles)}`;
}

/** The measured value; of a bound, the one nearest to the model's that it allows. */
function nearest({ measured, model }) {
  return measured.upper_bound ? Math.min(Math.max(model, measured.low), measured.cycles) : measured.cycles;
}

function subjectText({ quantity, name, variant, inferred }) {
  return [QUANTITIES[quantity].toLowerCase(), name.replace("->", " \u2192 "), variant && `(${variant})`, inferred && "(inferred)"]
    .filter(Boolean)
    .join(" ");
}

const mismatchText = ({ subject, measured, model }) =>
  [`${subjectText(subject)}: measured `, styled("b", "mismatch", figure(measured)), `, model\u00a0${cycles(model)}`];

const className = (id) => classes.get(id)?.name ?? (classes.has(id) ? `class ${id}` : "none");

/** A heading and a body. A title that starts with # is that of a column of numbers. */
function tableParts(titles, rows) {
  const heading = titles.map((title) => styled("th", title.startsWith("#") ? "number" : "", title.replace(/^#/, "")));
  return [el("thead", {}, el("tr", {}, heading)), el("tbody", {}, rows.map((cells) => el("tr", {}, cells)))];
}

/** A bar across part of a track; both ends are shares of its width. */
function bar(className, from, to, title = "") {
  const node = el("div", { className: `bar ${className}`, title });
  const share = (value) => Math.min(1, Math.max(0, value));
  node.style.left = `${100 * share(from)}%`;
  node.style.width = `${100 * (share(to) - share(from))}%`;
  return node;
}
