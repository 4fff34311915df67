// The controls, and the panels about steps.

/** How many steps are listed on each side of the current one. */
const NEIGHBOURS = 50;
const lastStep = steps.length - 1;
let current = 0;
let selected;

function stepLabel(step) {
  const { firing, now } = steps[step];
  const moved = step > 0 && now !== steps[step - 1].now;
  const cause = firing ? ruleName(firing.rule) : note(step === 0 ? "start" : moved ? "the clock moved" : "changed by the program");
  return [note(`${step} `), cause, now > 0 ? note(` at ${now}`) : ""];
}

function showSteps() {
  const [first, last] = [Math.max(0, current - NEIGHBOURS), Math.min(lastStep, current + NEIGHBOURS)];
  const rows = steps.slice(first, last + 1).map((_, offset) => {
    const step = first + offset;
    return button(step === current ? "current" : "", () => go(step), ...stepLabel(step));
  });
  byId("steps").replaceChildren(...rows);
  byId("steps").scrollTop = rows[current - first].offsetTop - byId("steps").clientHeight / 2;
}

function showAgenda() {
  const { matches } = entryAt(agendas, current);
  const rows = matches.slice(0, data.agenda_length).map(([rule, facts]) => {
    const title = facts.map((fact) => factAt(fact, current)?.text).join("\n");
    return Object.assign(row(ruleName(rule), note(` ${facts.map(factName).join(" ")}`)), { title });
  });
  if (matches.length > data.agenda_length) rows.push(row(note("… and more")));
  byId("agenda").replaceChildren(...(rows.length > 0 ? rows : [row(note("empty"))]));
}

function showProfile() {
  const columns = ["rule", "tokens", "tests", "firings"];
  const line = (tag, cells) => element("tr", "", ...cells.map((cell) => element(tag, "", cell.toLocaleString("en"))));
  byId("profile").append(line("th", columns), ...data.profile.map((cost) => line("td", columns.map((name) => cost[name]))));
}

function select(fact) {
  selected = fact;
  showMemory(current, selected, select);
  showWhy(current, selected);
}

function go(step) {
  current = Math.max(0, Math.min(lastStep, Math.trunc(step) || 0));
  byId("slider").value = byId("step").value = current;
  byId("previous").disabled = current === 0;
  byId("next").disabled = current === lastStep;
  showSteps();
  showAgenda();
  showNetwork(current);
  showChanges(current, select);
  select(selected);
}

document.title = `${data.name}: recording`;
byId("name").textContent = data.name;
byId("slider").max = byId("step").max = lastStep;
byId("last").textContent = number(lastStep);
if (data.cut) {
  byId("cut").hidden = false;
  byId("cut").textContent = `This recording was cut, and shows the first ${number(firings)} of ${number(data.firings)} firings. ${data.cut}`;
}
byId("previous").onclick = () => go(current - 1);
byId("next").onclick = () => go(current + 1);
byId("slider").oninput = byId("step").onchange = (event) => go(event.target.valueAsNumber);
byId("filter").oninput = () => showMemory(current, selected, select);
document.onkeydown = (event) => {
  const step = { ArrowLeft: current - 1, ArrowRight: current + 1, Home: 0, End: lastStep }[event.key];
  if (step === undefined || event.altKey || event.metaKey || event.target.matches("input:not(#fit)")) return;
  event.preventDefault();
  go(step);
};
showProfile();
drawNetwork();
go(0);
