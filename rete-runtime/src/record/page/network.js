// Draws the network once, and then only its counts and the path of the rule that fired.

const MARGIN = 24;
const BADGE_HEIGHT = 16;
/** A network that would have to shrink more than this to fit starts at full size. */
const SMALLEST_SCALE = 0.45;

function shape(tag, attributes, ...children) {
  const made = document.createElementNS(byId("network").namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** A curve from the first point to the last that rounds those between. */
function curve(points) {
  const middle = (a, b) => [(a[0] + b[0]) / 2, (a[1] + b[1]) / 2];
  const bends = points.slice(1, -1).map((point, at) => `L${middle(points[at], point)}Q${point} ${middle(point, points[at + 2])}`);
  return `M${points[0]}${bends.join("")}L${points.at(-1)}`;
}

function drawNode(node) {
  const [width, height] = node.size;
  const lines = node.lines.map((line, at) => {
    const y = (at - (node.lines.length - 1) / 2) * data.network.line_height;
    return shape("text", { y, class: at === 0 ? "heading" : "" }, line);
  });
  const pill = shape("rect", { y: -BADGE_HEIGHT / 2, height: BADGE_HEIGHT, rx: BADGE_HEIGHT / 2 });
  const count = shape("text", {});
  const badge = shape("g", { transform: `translate(${width / 2 - 4} ${-height / 2 + 2})` }, pill, count);
  const group = shape(
    "g",
    { class: `node ${node.class} ${node.rules.length > 1 ? "shared" : ""}`, transform: `translate(${node.at})` },
    shape("title", {}, [node.text, node.rules.join(", ")].filter(Boolean).join("\n")),
    shape("rect", { x: -width / 2, y: -height / 2, width, height, rx: 5 }),
    ...lines,
    badge,
  );
  return { rules: node.rules, group, badge, pill, count };
}

const drawnNodes = new Map(data.network.nodes.map((node) => [node.number, drawNode(node)]));
const drawnEdges = data.network.edges.map(({ to, points }) => ({ to, path: shape("path", { class: "edge", d: curve(points) }) }));

function drawNetwork() {
  const corners = data.network.nodes.map(({ at, size }) => [at[0] + size[0] / 2, at[1] + size[1] / 2]);
  const points = corners.concat(data.network.edges.flatMap((edge) => edge.points));
  const [width, height] = [0, 1].map((axis) => points.reduce((most, point) => Math.max(most, point[axis]), 0) + MARGIN);
  const [svg, fit, canvas] = ["network", "fit", "canvas"].map(byId);
  Object.entries({ width, height, viewBox: `0 0 ${width} ${height}` }).forEach((pair) => svg.setAttribute(...pair));
  Object.assign(svg.style, { maxWidth: `${width}px`, maxHeight: `${height}px` });
  drawnEdges.forEach(({ path }) => svg.append(path));
  drawnNodes.forEach(({ group }) => svg.append(group));
  if (drawnNodes.size < data.network.all_nodes) {
    byId("drawn").textContent = `only the costliest rules: ${number(drawnNodes.size)} of ${number(data.network.all_nodes)} nodes`;
  }
  fit.checked = Math.min(canvas.clientWidth / width, canvas.clientHeight / height) >= SMALLEST_SCALE;
  fit.onchange = () => svg.classList.toggle("fit", fit.checked);
  fit.onchange();
}

function showNetwork(step) {
  const fired = steps[step].firing && ruleName(steps[step].firing.rule);
  drawnNodes.forEach(({ rules, group, badge, pill, count }, node) => {
    group.classList.toggle("active", rules.includes(fired));
    const entry = entryAt(tokenCounts[node], step);
    if (!entry) return;
    count.textContent = number(entry.count);
    const width = 10 + 8 * count.textContent.length;
    pill.setAttribute("width", width);
    pill.setAttribute("x", -width / 2);
    badge.setAttribute("class", `badge ${entry.count === 0 ? "empty" : ""} ${step > 0 && entry.step === step ? "fresh" : ""}`);
  });
  drawnEdges.forEach(({ to, path }) => path.classList.toggle("active", drawnNodes.get(to).rules.includes(fired)));
  const end = byId("network").querySelector(".rule.active");
  if (!byId("fit").checked) end?.scrollIntoView({ block: "nearest", inline: "center", container: "nearest" });
}

