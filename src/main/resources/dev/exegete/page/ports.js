// What the measured ports are called in the model.

function portTables({ source, ports, sets }) {
  const portRows = ports.map(({ name, resources }) => [
    styled("td", "mono", name),
    el("td", {}, resources.length ? styled("span", "mono", resources.join(" or ")) : styled("span", "quiet", "none")),
  ]);
  const setRows = sets.map((set) => [
    styled("td", "mono", set.ports),
    el("td", {}, styled("span", "mono", set.resource), set.members.length > 0 && styled("div", "mono quiet", set.members.join(" "))),
    styled("td", "number", count(set.opcodes)),
    el("td", {}, set.not_compared ? `no: ${set.not_compared}` : "yes"),
  ]);
  return styled("div", "port-tables",
    ports.length > 0 && styled("table", "single-ports", tableParts([`port (${source})`, "in the model"], portRows)),
    styled("table", "port-sets", tableParts(["set", "nearest resource", "#opcodes", "compared"], setRows)));
}

/** An opcode's ports, each set with its resource, and why any were not compared. */
function portsDetail(opcode) {
  const resourceOf = (usage, use) => {
    const set = report.port_names.find((each) => each.source === usage.source)?.sets.find((each) => each.ports === use.ports);
    return set && !set.not_compared ? [`${use.ports} is ${set.resource}`] : [];
  };
  const compared = opcode.comparisons.some((each) => each.subject.quantity === "port");
  return [
    opcode.usage.filter((usage) => usage.uses.length).map((usage) => {
      const names = usage.uses.flatMap((use) => resourceOf(usage, use));
      return el("p", { className: "port-usage" },
        `Ports (${usage.source}): `, styled("span", "mono", portsText(usage)), names.length > 0 && `, where ${names.join(", ")}`);
    }),
    opcode.ports_not_compared && el("p", { id: "no-ports", className: "remark" },
      `${compared ? "Some ports" : "Ports"} are not compared with the model: ${opcode.ports_not_compared.join("; ")}.`),
  ];
}
