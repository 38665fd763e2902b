// All that the reader has chosen is in the address, so that a view can be shared, reloaded and gone back to.
const PANEL_KEYS = ["opcode", "finding"];
const PAGE_KEYS = ["opcodes-page", "findings-page", "questions-page"];

const chosen = (key) => new URLSearchParams(location.hash.slice(1)).get(key) ?? "";
const cleared = (keys) => Object.fromEntries(keys.map((key) => [key, ""]));

/** The present address without its panel, and with some changes. An empty value takes its key out. */
function address(changes = {}) {
  const state = { ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))), ...cleared(PANEL_KEYS), ...changes };
  return `#${new URLSearchParams(Object.entries(state).filter(([, value]) => value))}`;
}

const opcodeLink = (name) => el("a", { className: "mono", href: address({ opcode: name }) }, name);
const findingLink = (finding, ...text) => el("a", { href: address({ finding: finding.rank }) }, text);

/** Changes the view without a step in the history. Lists go back to their first pages, unless it is a page that changes. */
function choose(changes) {
  const paging = PAGE_KEYS.some((key) => key in changes);
  history.replaceState(null, "", address({ ...(paging ? {} : cleared(PAGE_KEYS)), ...changes }));
  showLists();
}

/** The rows of a list's present page. Sets the list's count and its two buttons. */
function paged(list, rows, size) {
  const key = `${list}-page`;
  const last = Math.max(1, Math.ceil(rows.length / size));
  const number = Math.min(last, Math.max(1, parseInt(chosen(key), 10) || 1));
  const first = (number - 1) * size;
  const page = rows.slice(first, first + size);
  const [text, previous, next] = byId(`${list}-pages`).children;
  text.textContent = page.length ? `${count(first + 1)} to ${count(first + page.length)} of ${count(rows.length)}` : "none found";
  Object.assign(previous, { hidden: last === 1, disabled: number === 1, onclick: () => choose({ [key]: number - 1 }) });
  Object.assign(next, { hidden: last === 1, disabled: number === last, onclick: () => choose({ [key]: number + 1 }) });
  return page;
}
