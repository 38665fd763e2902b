// The panel that shows one opcode.

/** The quartiles of a loop's samples, on a scale of 10% to each side of their median. */
function spread(loop) {
  if (!loop?.quartiles.length) return null;
  const [least, lower, median, upper, most] = loop.quartiles;
  const at = (value) => 0.5 + (5 * (value - median)) / Math.max(median, 0.25);
  const title = `${loop.samples} samples; least, quartiles and greatest: ${loop.quartiles.map(cycles).join(", ")}`;
  return el("div", { className: "track", title },
    bar("whisker model", at(least), at(most)), bar("match", at(lower), at(upper)), bar("tick", 0.5, 0.5));
}

function figuresTable(comparisons) {
  const rows = comparisons.map((each) => [
    el("td", {}, subjectText(each.subject), each.note && styled("div", "quiet", each.note)),
    styled("td", `number ${each.verdict}`, figure(each.measured)),
    styled("td", "number quiet", each.measured?.low < each.measured?.high && !each.measured.upper_bound && `${cycles(each.measured.low)} to ${cycles(each.measured.high)}`),
    styled("td", "number", cycles(each.model)),
    el("td", {}, tag(each.verdict)),
    el("td", {}, spread(each.loops?.[0])),
  ]);
  const used = {
    "\u2264": comparisons.some((each) => each.measured?.upper_bound),
    ...Object.fromEntries(comparisons.map(({ verdict }) => [verdict, !["match", "mismatch"].includes(verdict)])),
  };
  return [
    el("table", { id: "figures" }, tableParts(["figure", "#measured", "#interval", "#model", "verdict", "spread, \u00b110%"], rows)),
    styled("div", "legend quiet", Object.keys(used).filter((term) => used[term]).map((term) => el("p", {}, el("b", {}, term), ` ${meaning(term)}`))),
  ];
}

function pressureChart(model, comparisons) {
  const measured = comparisons.filter((each) => each.subject.quantity === "port");
  const modelled = new Map(Object.entries(model?.pressure ?? {}));
  const ports = [...new Set([...measured.map((each) => each.subject.name), ...modelled.keys()])].sort();
  const most = Math.max(1, ...modelled.values(), ...measured.map((each) => each.measured.cycles));
  const rows = ports.map((port) => {
    const found = measured.filter((each) => each.subject.name === port);
    const expected = modelled.get(port) ?? found[0].model;
    const track = (kind, value) => styled("div", "track", value > 0 && bar(kind, 0, value / most));
    return [
      styled("td", "mono", port),
      styled("td", `number ${found.some((each) => each.verdict === "mismatch") ? "mismatch" : ""}`,
        found.map((each) => figure(each.measured) + (each.subject.inferred ? " inferred" : "")).join(", ")),
      styled("td", "number", cycles(expected)),
      el("td", {}, found.map((each) => track(each.verdict, each.measured.cycles)), track("model", expected)),
    ];
  });
  return rows.length > 0 && [
    el("h3", {}, "Port pressure ", styled("span", "quiet", "in cycles; grey is the model")),
    el("table", { id: "pressure", className: "chart" }, tableParts(["port", "#measured", "#model", ""], rows)),
  ];
}

function timeline(model, usages) {
  const range = ({ low, high }) => (low === high ? "" : ` (${cycles(low)} to ${cycles(high)})`);
  const span = (value) => (value ? cycles(value.cycles) + range(value) : "unknown");
  const lanes = [
    ...(model?.resources ?? []).map((use) => ({
      name: use.resource, source: "model", text: `[${use.acquire}, ${use.release})`, from: use.acquire, to: use.release,
    })),
    ...usages.flatMap((usage) =>
      usage.intervals.map((interval) => ({
        name: interval.resource ?? interval.ports,
        source: usage.source,
        text: `from ${span(interval.acquire)}, for ${span(interval.held)}`,
        evidence: interval.evidence,
        doubt: interval.acquire,
        from: interval.acquire?.cycles,
        to: interval.acquire && interval.acquire.cycles + (interval.held?.cycles ?? 0),
      })),
    ),
  ];
  const latency = Math.max(0, ...(model?.latencies ?? []));
  const most = Math.ceil(Math.max(1, latency, ...lanes.map((lane) => lane.to ?? 0)));
  const step = Math.ceil(most / 10);
  const axis = Array.from({ length: Math.floor(most / step) + 1 }, (_, index) => {
    const label = styled("span", "quiet", index * step);
    label.style.left = `${(100 * index * step) / most}%`;
    return label;
  });
  const rows = lanes.map((lane) => [
    styled("td", "mono", lane.name),
    el("td", {}, tag(lane.source === "model" ? "model" : "match", lane.source)),
    el("td", {}, lane.text),
    el("td", {}, styled("div", "track",
      lane.doubt && bar("whisker possible", lane.doubt.low / most, lane.doubt.high / most, "when it may be taken"),
      lane.from != null && bar(lane.source === "model" ? "model" : "match", lane.from / most, lane.to / most),
      bar("tick", latency / most, latency / most, "the model's slowest write"))),
  ]);
  rows.push([el("td", { colSpan: 3 }), el("td", {}, styled("div", "track axis", axis))]);
  return lanes.length > 0 && [
    el("h3", {}, "Resource intervals ", styled("span", "quiet", "in cycles from issue; the line is the model's latency")),
    el("table", { id: "timeline", className: "chart" }, tableParts(["resource", "source", "held", ""], rows)),
    lanes.filter((lane) => lane.evidence).map((lane) => styled("p", "quiet", `${lane.name}: ${lane.evidence}`)),
  ];
}

function classLine(id) {
  const model = classes.get(id);
  if (!model) return el("p", {}, "The model has no class for this.");
  const name = className(id);
  const advances = model.advances.map((each) => `read ${each.read} by ${each.cycles}${each.write_kind ? " after some writes" : ""}`);
  return el("p", {},
    el("span", { className: "mono", title: name }, name.length > 60 ? `${name.slice(0, 60)}\u2026` : name),
    `: uops ${model.uops}; write latencies ${model.latencies.join(", ") || "none"}`,
    advances.length > 0 && `; ReadAdvance of ${[...new Set(advances)].join(", ")}`);
}

function opcodeDetail(opcode) {
  const ids = [...new Set(opcode.comparisons.map((each) => each.sched_class))];
  const model = classes.get(ids[0]);
  const loops = opcode.comparisons.filter((each) => each.loops);
  const opened = loops.find((each) => each.verdict === "mismatch") ?? loops[0];
  const command = el("pre", { id: "command" }, opcode.command);
  return [
    el("h2", {}, styled("span", "mono", opcode.name), " ", styled("span", "mono quiet", opcode.assembly)),
    ids.map(classLine),
    (findingsOf.get(opcode.name) ?? []).map((finding) => el("p", {}, findingLink(finding, `${findingName(finding)}: ${finding.title}`))),
    [...opcode.notes, ...opcode.usage.flatMap((usage) => usage.notes)].map((note) => styled("p", "quiet", note)),
    portsDetail(opcode),
    el("h3", {}, "Operand paths and rates"),
    figuresTable(opcode.comparisons.filter((each) => each.subject.quantity !== "port")),
    pressureChart(model, opcode.comparisons.filter((each) => each.sched_class === ids[0])),
    timeline(model, opcode.usage),
    el("h3", {}, "The code that ran"),
    loops.map((each) => el("details", { open: each === opened },
      el("summary", {}, subjectText(each.subject)), each.loops.map((loop) => el("pre", {}, loop.code.join("\n"))))),
    el("h3", {}, "To measure it again"),
    command,
    copyButton(command, "Copy the command"),
  ];
}

let allLoops;

/** The code that ran is most of the data, so it is unpacked only when an opcode is first opened. */
async function withLoops(opcode) {
  const loops = (await (allLoops ??= unpack("loops")))[report.opcodes.indexOf(opcode)];
  return { ...opcode, comparisons: opcode.comparisons.map((each, i) => (loops[i].length ? { ...each, loops: loops[i] } : each)) };
}
