// The lists of findings and of open questions, and the panel of one finding.
const FINDING_ROWS = 10;
const CAUSES = { resource: "resource", parameter: "parameter", "sched-write": "SchedWrite", opcodes: "opcodes" };

/** So many opcodes, and groups of them, are shown unasked. */
const FEW_OPCODES = 20;
const FEW_BEHAVIOURS = 6;

const wrongOpcodes = (finding) => finding.behaviours.flatMap((each) => each.opcodes);
const findingName = (finding) => `${finding.question ? "Open question" : "Finding"} ${finding.rank}`;

const findingRows = report.findings.map((finding) => ({
  finding,
  wrong: wrongOpcodes(finding),
  quantities: new Set(finding.behaviours.map((each) => each.worst.subject.quantity)),
  text: [finding.title, finding.label, finding.question, finding.place, ...finding.sched_classes.map(searchedClass)].join(" ").toLowerCase(),
}));

/** By the name of an opcode, the findings that call it wrong. */
const findingsOf = new Map();
for (const { finding, wrong } of findingRows) new Set(wrong).forEach((name) => append(findingsOf, name, finding));

const FINDING_ORDERS = {
  "": (a, b) => a.finding.rank - b.finding.rank,
  mends: (a, b) => b.finding.mends - a.finding.mends,
  opcodes: (a, b) => b.wrong.length - a.wrong.length,
  title: (a, b) => a.finding.title.localeCompare(b.finding.title, "en"),
};

function findingRow({ finding, wrong }) {
  const [first] = finding.behaviours;
  const number = (name, value) => styled("span", `number ${name}`, value != null && [styled("span", "unit quiet", `${name} `), value]);
  return styled("li", "listed",
    styled("span", "rank quiet", finding.rank),
    styled("div", "what",
      findingLink(finding, finding.title), " ", tag("model", CAUSES[finding.cause]),
      first && !finding.title.includes(first.opcodes[0]) && styled("div", "quiet example", styled("span", "mono", first.opcodes[0]), " ", mismatchText(first.worst)),
      finding.question && styled("div", "why", finding.question),
      finding.gain_note && styled("div", "quiet why", finding.gain_note)),
    number("opcodes", count(wrong.length)),
    !finding.question && [number("mended", count(finding.mends)), number("gain", finding.gain?.toFixed(2))]);
}

/** Gives how many there are of both kinds. */
function showFindings(found) {
  const [cause, quantity, status] = ["cause", "quantity", "status"].map((id) => byId(id).value);
  const rows = findingRows
    .filter((row) => (!cause || row.finding.cause === cause) && (!quantity || row.quantities.has(quantity)))
    .filter((row) => found.has(row.text) || row.wrong.some((name) => found.names.has(name)))
    .sort(FINDING_ORDERS[byId("order").value]);
  return ["findings", "questions"].map((list) => {
    const belongs = (row) => Boolean(row.finding.question) === (list === "questions");
    const wanted = !status || status === list;
    const own = wanted ? rows.filter(belongs) : [];
    byId(list).replaceChildren(...paged(list, own, FINDING_ROWS).map(findingRow));
    byId(`${list}-part`).hidden = !wanted || (!status && list === "questions" && !findingRows.some(belongs));
    return own.length;
  });
}

/** Where a browser keeps the clipboard from the page, the text is selected for the reader to copy. */
function copyButton(source, label) {
  const button = el("button", { className: "copy", ariaLive: "polite" }, label);
  button.onclick = async () => {
    try {
      await navigator.clipboard.writeText(source.textContent);
      button.textContent = "Copied";
    } catch {
      getSelection().selectAllChildren(source);
      button.textContent = "Selected: press Ctrl+C";
    }
  };
  button.onblur = () => (button.textContent = label);
  return button;
}

function hunk(finding) {
  const text = el("pre", { id: "hunk", tabIndex: 0 }, finding.tablegen);
  const check = report.blocks?.measured ? " --check RUN" : "";
  const command = (option) => styled("code", "mono", `exegete analyze FILE${check} --patch DIR ${option} ${finding.rank}`);
  return [
    el("h3", {}, "TableGen"),
    el("p", { id: "place" }, finding.place ?? `It goes into the scheduling model of ${report.cpu}.`),
    finding.needs && el("p", { id: "needs", className: "remark" }, "It holds only together with ",
      finding.needs.map((rank, at) => [at > 0 && ", ", findingLink({ rank }, `finding ${rank}`)]), "."),
    styled("div", "controls take",
      copyButton(text, "Copy the hunk"),
      el("div", { id: "patch" },
        el("div", {}, styled("span", "quiet", "As a patch: "), command("--finding")),
        finding.rank > 1 && el("div", {}, styled("span", "quiet", "With all before it: "), command("--top")),
        styled("div", "quiet", "Ranks hold only with the files and options that wrote this page."))),
    text,
  ];
}

/** The first few, and the rest once they are asked for. */
function firstFew(items, few, what, show) {
  const rest = el("details", { className: "more" }, el("summary", {}, `${count(items.length - few)} more ${what}`));
  rest.addEventListener("toggle", () => rest.append(show(items.slice(few))), { once: true });
  return [show(items.slice(0, few)), items.length > few && rest];
}

function findingDetail(finding) {
  const names = (opcodes) => firstFew(opcodes, FEW_OPCODES, "opcodes", (some) => styled("p", "names", some.map(opcodeLink)));
  const behaviour = ({ worst, opcodes, doubts }) => [
    el("h3", {}, mismatchText(worst)),
    names(opcodes),
    doubts && el("details", { className: "doubts", open: doubts.length <= 5 },
      el("summary", {}, `Notes on these opcodes (${doubts.length})`), doubts.map((doubt) => styled("p", "quiet", doubt))),
  ];
  const fact = (term, value) => el("div", {}, el("dt", {}, term), el("dd", {}, value));
  return [
    el("h2", {}, styled("span", "quiet", `${findingName(finding)}: `), finding.title),
    styled("dl", "facts",
      fact("cause", CAUSES[finding.cause]),
      finding.gain != null && fact("gain", `${finding.gain.toFixed(2)} points of the mean error`),
      !finding.question && fact("figures mended", count(finding.mends)),
      fact("wrong opcodes", count(wrongOpcodes(finding).length))),
    finding.gain_note && el("p", { id: "gain-note", className: "quiet" }, finding.gain_note),
    finding.question && el("p", { id: "question", className: "remark" }, el("b", {}, "No proven hunk: "), finding.question),
    finding.tablegen !== "" && hunk(finding),
    finding.split && el("p", {}, tag("unstable", "split"), " Its opcodes behave too differently for one class to describe them all."),
    firstFew(finding.behaviours, FEW_BEHAVIOURS, "groups of opcodes", (some) => el("div", {}, some.map(behaviour))),
    finding.agreeing.length > 0 && [el("h3", {}, "No mismatch"), names(finding.agreeing)],
    el("h3", {}, "What the model says"),
    firstFew(finding.sched_classes, FEW_BEHAVIOURS, "classes", (some) => el("div", {}, some.map(classLine))),
  ];
}
