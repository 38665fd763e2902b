// The table of opcodes, of which only one page is ever in the document.
const OPCODE_ROWS = 50;
const GRAVITY = ["not-compared", "independent", "varies", "match", "possible", "unstable", "accepted", "mismatch"];

/** The path that is meant by an opcode's latency: the typical one or, where the input names none, the slowest. */
function typicalPath({ comparisons, typical_latency: typical }) {
  const paths = comparisons.filter((each) => each.subject.quantity === "latency" && each.measured);
  if (!typical) return paths.toSorted((a, b) => b.measured.cycles - a.measured.cycles)[0];
  // A share of a round trip is compared as a bound, which has other cycles.
  const alike = paths.filter(({ measured }) => measured.experiment === typical.experiment);
  const same = alike.find(({ measured }) => measured.cycles === typical.cycles) ?? (typical.experiment && alike[0]);
  return { ...same, measured: typical };
}

/** What the table shows of an opcode. Each figure stands beside the model's for the same subject, and the worst mismatch apart. */
function digest(opcode) {
  const weight = (each) => (each.verdict === "mismatch" ? Math.abs(Math.log((nearest(each) + 0.25) / (each.model + 0.25))) : 0);
  const gravity = (each) => GRAVITY.indexOf(each.verdict === "possible" ? "match" : each.verdict);
  const sorted = opcode.comparisons.toSorted((a, b) => gravity(b) - gravity(a) || weight(b) - weight(a));
  const of = (quantity) => (each) => each.subject.quantity === quantity;
  const [gravest] = sorted;
  return {
    opcode,
    schedClass: className(gravest.sched_class),
    latency: typicalPath(opcode),
    "inverse-throughput": opcode.comparisons.find(of("inverse-throughput")),
    uops: opcode.comparisons.find(of("uops")),
    port: sorted.find(of("port")),
    verdict: GRAVITY[gravity(gravest)],
    worst: gravest.verdict === "mismatch" ? gravest : undefined,
    error: weight(gravest),
    findings: findingsOf.get(opcode.name) ?? [],
  };
}

function portsVerdict({ opcode, port }) {
  if (port) return ({ match: "fit", mismatch: "differ" }[port.verdict] ?? port.verdict) + (opcode.ports_not_compared && port.verdict === "match" ? " in part" : "");
  if (!opcode.ports_not_compared) return undefined;
  return opcode.usage.every((usage) => usage.caveats.includes("unknown")) ? "unknown" : "not compared";
}

function portsCell(row) {
  const word = portsVerdict(row);
  return el("td", { className: "ports", title: row.opcode.ports_not_compared?.join("; ") ?? "" },
    row.opcode.usage.filter((usage) => usage.uses.length).map((usage) => styled("div", "mono", portsText(usage).replaceAll("+", "+\u200b"))),
    word && styled("div", row.port?.verdict === "mismatch" ? "mismatch" : "quiet", word));
}

function figureColumns(quantity) {
  const name = QUANTITIES[quantity].toLowerCase().replace("inverse", "inv.");
  const cell = (each, className, text) => el("td", { className: `number ${className}`, title: each?.subject ? subjectText(each.subject) : "" }, text || null);
  return [
    { id: quantity, title: `#${name}`, key: (row) => row[quantity]?.measured?.cycles, cell: ({ [quantity]: each }) => cell(each, each?.verdict ?? "", figure(each?.measured)) },
    { id: `model-${quantity}`, title: `#model ${name}`, key: (row) => row[quantity]?.model, cell: ({ [quantity]: each }) => cell(each, "quiet", cycles(each?.model)) },
  ];
}

const opcodeRows = report.opcodes.map(digest);
const opcodeColumns = [
  {
    id: "opcode", title: "opcode", key: (row) => row.opcode.name,
    cell: (row) => styled("td", "whole", opcodeLink(row.opcode.name), styled("div", "mono quiet", row.opcode.assembly)),
  },
  { id: "class", title: "class", key: (row) => row.schedClass, cell: (row) => el("td", { className: "mono clipped quiet whole", title: row.schedClass }, row.schedClass) },
  ...report.summary.filter(({ quantity }) => quantity !== "port").flatMap(({ quantity }) => figureColumns(quantity)),
  opcodeRows.some(portsVerdict) && { id: "ports", title: "ports", key: portsVerdict, cell: portsCell },
  {
    id: "verdict", title: "verdict, and worst mismatch", key: (row) => -GRAVITY.indexOf(row.verdict) - row.error,
    cell: (row) => styled("td", "whole verdict", row.worst ? mismatchText(row.worst) : tag(row.verdict)),
  },
  {
    id: "finding", title: "#finding", key: (row) => row.findings[0]?.rank,
    cell: (row) => styled("td", "number ranks", row.findings.map((finding, at) => [at > 0 && ", ", findingLink(finding, finding.rank)])),
  },
].filter(Boolean);

byId("opcodes").append(...tableParts(opcodeColumns.map((column) => column.title), []));
const opcodeTitles = [...byId("opcodes").querySelectorAll("th")];
opcodeTitles.forEach((title, index) => {
  const { id } = opcodeColumns[index];
  title.replaceChildren(el("button", { name: id, onclick: () => choose({ sort: chosen("sort") === id ? `-${id}` : id }) }, title.textContent));
});

/** What is unknown comes last in both directions. Without a column, what the search names outright comes first. */
function opcodeOrder(found) {
  const sign = chosen("sort").startsWith("-") ? -1 : 1;
  const index = opcodeColumns.findIndex((column) => column.id === chosen("sort").replace(/^-/, ""));
  const direction = sign > 0 ? "ascending" : "descending";
  opcodeTitles.forEach((title, at) => (title.ariaSort = at === index ? direction : null));
  if (index < 0) return (a, b) => found.leads(b.opcode) - found.leads(a.opcode);
  const { key } = opcodeColumns[index];
  return (a, b) => (key(a) == null) - (key(b) == null) || sign * ((key(a) > key(b)) - (key(a) < key(b)));
}

/** Gives how many there are. */
function showOpcodes(found) {
  const verdict = byId("verdict").value;
  const passes = (row) => {
    if (verdict === "ports") return portsVerdict(row) === "not compared";
    return !verdict || (verdict === "match" ? row.verdict === verdict : row.opcode.comparisons.some((each) => each.verdict === verdict));
  };
  const rows = opcodeRows.filter((row) => found.names.has(row.opcode.name) && passes(row)).sort(opcodeOrder(found));
  const cell = (row, column, at) => {
    const node = column.cell(row);
    node.dataset.title = opcodeTitles[at].textContent;
    return node;
  };
  byId("opcodes").tBodies[0].replaceChildren(
    ...paged("opcodes", rows, OPCODE_ROWS).map((row) => el("tr", {}, opcodeColumns.map((column, at) => cell(row, column, at)))));
  return rows.length;
}
