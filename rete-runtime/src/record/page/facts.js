// The panels about facts: what a step changed, memory, and why a fact is there.

const MOST_ROWS = 200;
const OPEN_LEVELS = 3;
const factsByType = data.facts.map((_, fact) => fact).sort((a, b) => {
  const [[typeA, ageA], [typeB, ageB]] = [data.facts[a], data.facts[b]];
  return typeA === typeB ? ageA - ageB : typeA < typeB ? -1 : 1;
});

const factText = (version) => [element("span", "text", version.text), note(` #${data.facts[version.fact][1]}`)];

/** How a version differs from the one before. One with only a new reason does not. */
function changeOf(version) {
  const before = factAt(version.fact, version.step - 1);
  if (version.text === undefined) return { kind: "removed", sign: "− ", shown: before };
  if (!before) return { kind: "added", sign: "+ ", shown: version };
  return before.text === version.text ? undefined : { kind: "changed", sign: "~ ", shown: version };
}

function showRows(id, items, toRow, first = []) {
  const rest = items.length > MOST_ROWS ? [row(note(`… and ${number(items.length - MOST_ROWS)} more`))] : [];
  byId(id).replaceChildren(...first, ...items.slice(0, MOST_ROWS).map(toRow), ...rest);
}

function showChanges(step, select) {
  const { firing, changes } = steps[step];
  const factRow = (className, sign, version) => button(className, () => select(version.fact), sign, ...factText(version));
  const premiseRow = (premise) =>
    typeof premise === "number" ? factRow("", note("on "), factAt(premise, step - 1)) : row(note("on "), conditionText(premise));
  const cause = firing
    ? [row(element("b", "", ruleName(firing.rule)), note(` ${data.rules[firing.rule].slice(1).join(":")}`)), ...firing.premises.map(premiseRow)]
    : [];
  const toRow = ({ kind, sign, shown }) => factRow(kind, sign, shown);
  showRows("changes", changes.map(changeOf).filter(Boolean), toRow, cause);
}

function showMemory(step, selected, select) {
  const present = factsByType.map((fact) => factAt(fact, step)).filter(Boolean);
  const wanted = byId("filter").value.toLowerCase();
  const fits = (version) => `${version.text} ${factName(version.fact)}`.toLowerCase().includes(wanted);
  const listed = wanted ? present.filter(fits) : present;
  byId("count").textContent = `${wanted ? `${number(listed.length)} of ` : ""}${number(present.length)} facts`;
  showRows("memory", listed, (version) => {
    const kind = (step > 0 && version.step === step && changeOf(version)?.kind) || "";
    return button(`${kind} ${version.fact === selected ? "current" : ""}`, () => select(version.fact), ...factText(version));
  });
}

const conditionText = ({ text, value }) => element("span", "text", value === null ? text : `${text} → ${value}`);

/** A line that opens onto others. They are made only then, as a proof can be deep and wide. */
function branch(label, children, level) {
  const details = element("details", "", element("summary", "row", ...label));
  const fill = () => details.childElementCount === 1 && details.append(...children(level < OPEN_LEVELS ? level + 1 : level));
  details.ontoggle = fill;
  details.open = level < OPEN_LEVELS;
  if (details.open) fill();
  return details;
}

/** The facts behind a condition were noted at one step, and can be exchanged later with no change in its value. */
function premiseTree(premise, step, noted, level) {
  if (typeof premise === "number") return proofTree(premise, step, level);
  if (premise.facts.length === 0) return row(conditionText(premise));
  const rest = () => (premise.more ? [row(note("… and more"))] : []);
  const label = [conditionText(premise), noted < step ? note(` as of step ${noted}`) : ""];
  const members = (level) => premise.facts.map((fact) => proofTree(fact, Math.min(step, noted), level));
  return branch(label, (level) => [...members(level), ...rest()], level);
}

/** Why a fact was there at a step. An inference rests on that step's facts, and a firing on those just before it. */
function proofTree(fact, step, level) {
  const version = factAt(fact, step);
  if (!version) return row(note(`${factName(fact)} is not in memory at step ${step}`));
  const label = (reason) => [...factText(version), note(` ${reason}`)];
  const tree = (reason, premises, step) =>
    premises.length === 0
      ? row(...label(reason))
      : branch(label(reason), (level) => premises.map((premise) => premiseTree(premise, step, version.step, level)), level);
  if (version.how === "stated") return row(...label("stated"));
  if (version.how === "earlier") return row(...label(`written by ${ruleName(version.rule)} before the recording`));
  if (version.how === "inferred") return tree(`inferred by ${ruleName(version.rule)}`, version.premises, step);
  const { rule, premises } = steps[version.step].firing;
  const before = version.how === "modified" && !premises.includes(fact) ? [fact] : [];
  return tree(`${version.how} by ${ruleName(rule)} at step ${version.step}`, [...premises, ...before], version.step - 1);
}

function showWhy(step, selected) {
  const hint = row(note("Choose a fact to see why it is there."));
  if (selected === undefined) return byId("why").replaceChildren(hint);
  const last = entryAt(versions[selected], step);
  const gone = last && last.text === undefined ? [row(note(`Gone since step ${last.step}. Until then:`))] : [];
  byId("why").replaceChildren(...gone, proofTree(selected, gone.length > 0 ? last.step - 1 : step, 0));
}

