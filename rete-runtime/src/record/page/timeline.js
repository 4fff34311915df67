// Finds what held at any step, from steps that hold only what changed.

const data = JSON.parse(document.getElementById("data").textContent);
const steps = data.steps.length > 0 ? data.steps : [{ now: 0, changes: [], agenda: [], tokens: [] }];

// Each of these is a list of entries, in the order of their `step`.
const versions = data.facts.map(() => []);
const tokenCounts = Array.from({ length: data.network.all_nodes }, () => []);
const agendas = [];

let firings = 0;
steps.forEach((each, step) => {
  for (const change of each.changes) versions[change.fact].push(Object.assign(change, { step }));
  for (const [node, count] of each.tokens) tokenCounts[node].push({ step, count });
  if (each.agenda) agendas.push({ step, matches: each.agenda });
  if (each.firing) firings += 1;
});

/** The last entry that is not after a step. */
function entryAt(entries, step) {
  let [low, high] = [0, entries.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (entries[middle].step <= step) low = middle + 1;
    else high = middle;
  }
  return entries[low - 1];
}

/** A fact as it was at a step, unless it was not there. */
function factAt(fact, step) {
  const version = entryAt(versions[fact], step);
  return version?.text === undefined ? undefined : version;
}

const factName = (fact) => data.facts[fact].join("#");
const ruleName = (rule) => data.rules[rule][0];
const number = (value) => value.toLocaleString("en");
const byId = (id) => document.getElementById(id);

/** An element. Strings among its children become text nodes, so no text is ever read as markup. */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

const note = (text) => element("span", "note", text);
const row = (...children) => element("div", "row", ...children);

function button(className, onclick, ...children) {
  return Object.assign(element("button", `row ${className}`, ...children), { onclick });
}

