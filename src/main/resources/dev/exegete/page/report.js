// The summary, and what ties the lists and the panel to the address.
const CONTROLS = ["search", "cause", "quantity", "status", "order", "verdict"];

function card(title, value, unit, ...rest) {
  return styled("div", "card", el("h2", {}, title), styled("span", "large", value), styled("span", "quiet", ` ${unit}`), rest);
}

function summaryCard({ quantity, verdicts }) {
  const sum = (...names) => names.reduce((total, name) => total + (verdicts[name] ?? 0), 0);
  const compared = sum("match", "mismatch", "accepted");
  const present = ["match", "possible", "mismatch", "accepted"].filter((name) => verdicts[name]);
  const shares = present.map((name) => {
    const share = el("div", { className: name, title: name });
    share.style.flex = verdicts[name];
    return share;
  });
  return card(QUANTITIES[quantity], compared ? `${Math.floor((100 * sum("match")) / compared)}%` : "\u2013", `of ${count(compared)} fit`,
    styled("div", "shares", shares),
    styled("p", "quiet", present.map((name, at) => [at > 0 && ", ", el("span", { title: meaning(name) }, `${count(verdicts[name])} ${name}`)])));
}

function blocksCard({ source, count: blocks, measured, error, error_patched: patched }) {
  const node = card("Mean error on real code", `${error.toFixed(1)}% \u2192 ${patched.toFixed(1)}%`, "with all hunks",
    styled("p", "quiet", `${count(blocks)} blocks${measured ? "" : ", not timed"}: ${source}`));
  return Object.assign(node, { id: "blocks" });
}

let shownView;

/** Opening a panel leaves the lists as they are, so that the focus can go back to its link. */
function showLists() {
  if (shownView === address()) return;
  shownView = address();
  for (const control of CONTROLS.map(byId)) {
    if (control.value !== chosen(control.id)) control.value = chosen(control.id);
    if (control.selectedIndex < 0) control.value = "";
  }
  const query = chosen("search").trim();
  const found = search(query);
  const [findings, questions] = showFindings(found);
  const opcodes = showOpcodes(found);
  document.body.classList.toggle("searching", query !== "");
  Object.entries({ findings, questions, opcodes }).forEach(([list, number]) => (byId(`${list}-count`).textContent = count(number)));
  for (const link of document.querySelectorAll("nav button")) link.hidden = byId(link.name).hidden;
  byId("search-remark").textContent = found.remark;
}

async function showPanel() {
  const opened = location.hash;
  const opcode = report.opcodes.find((each) => each.name === chosen("opcode"));
  const finding = report.findings[chosen("finding") - 1];
  const panel = byId("detail");
  if (!opcode && !finding) return panel.close();
  const content = opcode ? opcodeDetail(await withLoops(opcode)) : findingDetail(finding);
  if (opened !== location.hash) return;
  const close = el("button", { className: "close", onclick: () => panel.close() }, "Close");
  panel.replaceChildren(el("div", {}, close, content));
  panel.onclick = (event) => {
    if (event.target === panel) panel.close();
  };
  panel.onclose = () => {
    if (!panel.open && PANEL_KEYS.some(chosen)) history.pushState(null, "", address());
  };
  if (!panel.open) panel.showModal();
  close.focus();
  panel.scrollTop = 0;
}

function showAddressed() {
  showLists();
  showPanel();
}

byId("machine").textContent =
  `${count(report.opcodes.length)} opcodes measured on ${report.measured_on.join(", ")}, against LLVM ${report.llvm} for ${report.triple}.` +
  (report.unstable.length ? ` Unstable, and set apart: ${count(report.unstable.length)}.` : "") +
  (report.damaged ? ` Damaged records left out: ${count(report.damaged)}.` : "");
byId("summary").append(...(report.blocks ? [blocksCard(report.blocks)] : []), ...report.summary.map(summaryCard));
byId("plots").append(...report.summary.slice(0, 2).map(({ quantity }) => plot(quantity)));
byId("quantity").append(...report.summary.map(({ quantity }) => el("option", { value: quantity }, QUANTITIES[quantity].toLowerCase())));
byId("no-findings").hidden = report.findings.length > 0;
byId("ports-part").append(...report.port_names.map(portTables));
byId("ports-part").hidden = report.port_names.length === 0;
for (const id of CONTROLS) byId(id).addEventListener(id === "search" ? "input" : "change", () => choose({ [id]: byId(id).value }));
for (const link of document.querySelectorAll("nav button")) {
  link.onclick = () => {
    byId(link.name).focus({ preventScroll: true });
    byId(link.name).scrollIntoView();
  };
}
addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== byId("search") && !event.ctrlKey && !event.metaKey && !byId("detail").open) {
    event.preventDefault();
    byId("search").select();
    byId("search").focus();
  }
});
addEventListener("hashchange", showAddressed);
showAddressed();
