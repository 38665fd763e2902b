// Finds opcodes by their text, or by a line of assembly, which is held against the forms that LLVM prints.
const registers = new Map(Object.entries(report.spellings.registers).map(([name, members]) => [`<${name.toLowerCase()}>`, new Set(members)]));
const synonyms = new Map(Object.entries(report.spellings.synonyms));
const allRegisters = new Set([...registers.values()].flatMap((members) => [...members]));

/** The words of a line. Any address becomes empty brackets, after its size if it has one, and st(1) becomes st1. */
function tokens(line) {
  const plain = line.toLowerCase()
    .replace(/([a-z])\((\d)\)/g, "$1$2")
    .replace(/(%\S+:)?[-\w.@+]*\([^)]*\)?/g, " () ")
    .replace(/(\S+:)?\[[^\]]*\]?/g, " [] ")
    .replace(/(\w*(?:word|byte))\s+(?:ptr\s+)?(?=\[\])/g, "$1:");
  return plain.match(/(?:\w+:)?\[\]|\(\)|<\w+>|[-\w.@+]+|[^\s,]/g) ?? [];
}

/** Any register of the class will do, any number or label for a number, and an address without its size. */
function fits(typed, formal) {
  if (registers.has(formal)) return registers.get(formal).has(typed);
  if (/^-?\d/.test(formal)) return /^[-\w.]/.test(typed) && !allRegisters.has(typed) && !typed.endsWith("]");
  return typed === formal || (typed === "[]" && formal.endsWith("[]"));
}

let formsByMnemonic;

/** Each of an opcode's mnemonics goes with the operands of each dialect, since a size suffix may be left out. */
function indexForms() {
  const index = new Map();
  for (const [opcode, forms] of Object.entries(report.spellings.forms)) {
    const lines = forms.map(tokens);
    const entry = { opcode, operands: lines.map((line) => line.slice(1)) };
    for (const mnemonic of new Set(lines.map((line) => line[0]))) append(index, mnemonic, entry);
  }
  return index;
}

/** The opcodes that a line may assemble to: those whose operands all fit, or else those whose first ones do, or else all of its mnemonic. */
function assembled(line) {
  const [written, ...typed] = tokens(line);
  const mnemonic = synonyms.get(written) ?? written;
  const candidates = (formsByMnemonic ??= indexForms()).get(mnemonic) ?? [];
  const starts = (formal) => typed.length <= formal.length && typed.every((token, at) => fits(token, formal[at]));
  const whole = (formal) => typed.length > 0 && typed.length === formal.length && starts(formal);
  const fitting = [whole, starts].map((test) => candidates.filter((each) => each.operands.some(test))).find((found) => found.length);
  return { mnemonic, exact: Boolean(fitting), opcodes: new Set((fitting ?? candidates).map((each) => each.opcode)) };
}

// The class of an InstRW is named after all of its opcodes, and would answer to any of them.
const searchedClass = (id) => (className(id).split("_").slice(1).every((part) => /^(Read|Write)/.test(part)) ? className(id) : "");
const opcodeTexts = new Map(report.opcodes.map((opcode) =>
  [opcode, `${opcode.name} ${opcode.assembly ?? ""} ${searchedClass(opcode.comparisons[0].sched_class)} ${opcode.usage.map(portsText).join(" ")}`.toLowerCase()]));

/** What a query finds. `leads` says of an opcode that the query is its name or its assembly, and not just a part of its text. */
function search(query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const has = (text) => words.every((word) => text.includes(word));
  const line = words.length ? assembled(query) : { opcodes: new Set() };
  const byText = new Set(report.opcodes.filter((opcode) => has(opcodeTexts.get(opcode))));
  const loose = !line.exact && byText.size === 0 && line.opcodes.size > 0;
  const leads = (opcode) => ((line.exact || loose) && line.opcodes.has(opcode.opcode)) || opcode.name.toLowerCase() === words.join(" ");
  const found = report.opcodes.filter((opcode) => leads(opcode) || byText.has(opcode));
  return {
    has,
    leads,
    names: new Set(found.map((opcode) => opcode.name)),
    remark: loose ? `No measured form of ${line.mnemonic} takes these operands, so all are listed.` : "",
  };
}
