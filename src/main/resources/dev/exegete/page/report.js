// The summary, the findings and the table of opcodes, of which only one page is ever in the document.
const PAGE_ROWS = 100;
const GRAVITY = ["not-compared", "independent", "varies", "match", "possible", "unstable", "accepted", "mismatch"];

function summaryCard({ quantity, verdicts }) {
  const sum = (...names) => names.reduce((total, name) => total + (verdicts[name] ?? 0), 0);
  const fitting = sum("match");
  const compared = fitting + sum("mismatch", "accepted");
  const present = ["match", "possible", "mismatch", "accepted"].filter((name) => verdicts[name]);
  const shares = present.map((name) => {
    const share = el("div", { className: name, title: name });
    share.style.flex = verdicts[name];
    return share;
  });
  return styled("div", "card",
    el("h2", {}, QUANTITIES[quantity]),
    styled("span", "large", compared ? `${Math.floor((100 * fitting) / compared)}%` : "\u2013"),
    styled("span", "quiet", ` of ${count(compared)} fit`),
    styled("div", "shares", shares),
    styled("p", "quiet", present.map((name) => `${count(verdicts[name])} ${name}`).join(", ")));
}

function findingRow(finding) {
  const [{ opcodes, worst }] = finding.behaviours;
  return [
    styled("td", "number quiet", finding.rank),
    styled("td", "mono clipped", findingLink(finding, finding.label)),
    styled("td", "number", `${wrongCount(finding)} of ${wrongCount(finding) + finding.agreeing.length}`),
    el("td", {}, finding.split && tag("unstable", "split")),
    styled("td", "number mismatch", figure(worst.measured)),
    styled("td", "number", cycles(worst.model)),
    el("td", { className: "clipped rest", title: subjectText(worst.subject) },
      opcodeLink(opcodes[0]), " ", subjectText(worst.subject)),
  ];
}

/** What the table shows of an opcode: of each quantity the gravest figure, and among those the slowest. */
function digest(opcode) {
  const weight = (each) => (each.verdict === "mismatch" ? Math.abs(Math.log((nearest(each) + 0.25) / (each.model + 0.25))) : each.measured?.cycles ?? 0);
  const gravity = (each) => GRAVITY.indexOf(each.verdict === "possible" ? "match" : each.verdict);
  const sorted = opcode.comparisons.toSorted((a, b) => gravity(b) - gravity(a) || weight(b) - weight(a));
  const shown = (quantity) => sorted.find((each) => each.subject.quantity === quantity);
  const schedClass = className(sorted[0].sched_class);
  return {
    opcode,
    schedClass,
    latency: shown("latency"),
    "inverse-throughput": shown("inverse-throughput"),
    uops: shown("uops"),
    port: shown("port"),
    verdict: GRAVITY[gravity(sorted[0])],
    finding: sorted[0].verdict === "mismatch" ? findings.get(sorted[0].sched_class) : undefined,
    // The class of an InstRW is named after all of its opcodes, and would answer to any of them.
    text: `${opcode.name} ${opcode.assembly ?? ""} ${schedClass.includes("_") ? "" : schedClass}`.toLowerCase(),
  };
}

function figureColumns(quantity) {
  if (quantity === "port") {
    const word = (row) => ({ match: "fit", mismatch: "differ" })[row.port?.verdict] ?? row.port?.verdict;
    return [{ title: "ports", key: word, cell: (row) => styled("td", row.port?.verdict ?? "", word(row)) }];
  }
  return [
    {
      title: `#${QUANTITIES[quantity].toLowerCase()}`,
      key: (row) => row[quantity]?.measured?.cycles,
      cell: (row) => el("td",
        { className: `number ${row[quantity]?.verdict ?? ""}`, title: row[quantity] ? subjectText(row[quantity].subject) : "" },
        figure(row[quantity]?.measured)),
    },
    { title: "#model", key: (row) => row[quantity]?.model, cell: (row) => styled("td", "number quiet", cycles(row[quantity]?.model)) },
  ];
}

function opcodeTable() {
  const text = (value) => el("td", { className: "mono clipped quiet", title: value }, value);
  const columns = [
    { title: "opcode", key: (row) => row.opcode.name, cell: (row) => el("td", {}, opcodeLink(row.opcode.name)) },
    { title: "assembly", key: (row) => row.opcode.assembly, cell: (row) => text(row.opcode.assembly ?? "") },
    { title: "class", key: (row) => row.schedClass, cell: (row) => text(row.schedClass) },
    { title: "#typical latency", key: (row) => row.opcode.typical_latency?.cycles, cell: (row) => styled("td", "number", figure(row.opcode.typical_latency)) },
    ...report.summary.flatMap(({ quantity }) => figureColumns(quantity)),
    { title: "verdict", key: (row) => -GRAVITY.indexOf(row.verdict), cell: (row) => el("td", {}, tag(row.verdict)) },
    { title: "#finding", key: (row) => row.finding?.rank, cell: (row) => styled("td", "number", row.finding && findingLink(row.finding, row.finding.rank)) },
  ];
  const rows = report.opcodes.map(digest);
  const [head, body] = tableParts(columns.map((column) => column.title), []);
  let first = 0;

  function show(from) {
    first = from;
    const words = byId("search").value.toLowerCase().split(/\s+/);
    const verdict = byId("filter").value;
    const passes = (row) => !verdict || (verdict === "match" ? row.verdict === verdict : row.opcode.comparisons.some((each) => each.verdict === verdict));
    const found = rows.filter((row) => words.every((word) => row.text.includes(word)) && passes(row));
    const page = found.slice(first, first + PAGE_ROWS);
    body.replaceChildren(...page.map((row) => el("tr", {}, columns.map((column) => column.cell(row)))));
    byId("count").textContent = page.length ? `${count(first + 1)} to ${count(first + page.length)} of ${count(found.length)}` : "none found";
    byId("previous").disabled = first === 0;
    byId("next").disabled = first + PAGE_ROWS >= found.length;
  }

  /** What is unknown comes last in both directions. */
  function sort(title, key) {
    const sign = title.ariaSort === "ascending" ? -1 : 1;
    head.querySelectorAll("th").forEach((other) => (other.ariaSort = null));
    title.ariaSort = sign > 0 ? "ascending" : "descending";
    rows.sort((a, b) => (key(a) == null) - (key(b) == null) || sign * ((key(a) > key(b)) - (key(a) < key(b))));
    show(0);
  }

  head.querySelectorAll("th").forEach((title, index) =>
    title.replaceChildren(el("button", { onclick: () => sort(title, columns[index].key) }, title.textContent)));
  byId("search").oninput = byId("filter").onchange = () => show(0);
  byId("previous").onclick = () => show(first - PAGE_ROWS);
  byId("next").onclick = () => show(first + PAGE_ROWS);
  byId("opcodes").append(head, body);
  show(0);
}

byId("machine").textContent =
  `${count(report.opcodes.length)} opcodes measured on ${report.measured_on.join(", ")}, against LLVM ${report.llvm} for ${report.triple}.` +
  (report.damaged ? ` Damaged records left out: ${count(report.damaged)}.` : "");
byId("summary").append(
  ...report.summary.map(summaryCard),
  styled("div", "card",
    el("h2", {}, "Scheduling classes"),
    styled("span", "large", count(report.findings.length)),
    styled("span", "quiet", ` of ${count(report.classes.length)} wrong`),
    styled("p", "quiet", `${count(report.findings.filter((each) => each.split).length)} should be split. ` +
      `Unstable opcodes, set apart: ${count(report.unstable.length)}.`)));
byId("plots").append(...report.summary.slice(0, 2).map(({ quantity }) => plot(quantity)));
byId("findings").append(...tableParts(["#", "class", "#wrong", "", "#measured", "#model", "worst figure"],
  report.findings.length ? report.findings.map(findingRow) : [[el("td", { colSpan: 7 }, "No figure contradicts the model.")]]));
opcodeTable();
addEventListener("hashchange", showAddressed);
showAddressed();
