// Uses recordings as a reader would.

const assert = require("node:assert/strict");
const { test } = require("node:test");
const { pathToFileURL } = require("node:url");
const { file, open, read } = require("./browser.cjs");

const recording = (test, name) => open(test, pathToFileURL(file(name)).href);
const rows = (page, panel) => page.locator(`#${panel} .row`).allTextContents();
const choose = (page, text) => page.locator("#memory .row", { hasText: text }).first().click();
const tokens = (page, heading) => page.locator(".node", { has: page.getByText(heading, { exact: true }) }).locator(".badge").first().textContent();

async function go(page, step) {
  await page.fill("#step", String(step));
  await page.press("#step", "Enter");
}

function assertLines(lines, patterns) {
  assert.equal(lines.length, patterns.length, lines.join("\n"));
  patterns.forEach((pattern, at) => assert.match(lines[at], pattern));
}

test("stepping shows memory, the agenda and the tokens of each moment", async (test) => {
  const page = await recording(test, "shop.html");
  assertLines(await rows(page, "steps"), [/start/, /bill/, /bill/, /bill/, /release/, /bill/]);
  assertLines(await rows(page, "agenda"), [/^bill Order#5/, /^bill Order#6/, /^bill Order#8/, /^release Hold#4 Customer#3/]);
  assert.deepEqual([await page.textContent("#count"), await tokens(page, "Hold")], ["10 facts", "1"]);
  assert.ok((await page.isDisabled("#previous")) && (await page.isHidden("#cut")));

  await page.click("#next");
  assert.match((await rows(page, "changes")).at(-1), /^\+ Invoice { order: 7, due: 225 }/);
  await go(page, 4);
  assert.match((await rows(page, "changes")).at(-1), /^− Hold { customer: 3 }/);
  assertLines(await rows(page, "agenda"), [/^bill Order#7/]);
  assert.deepEqual([await page.textContent("#count"), await tokens(page, "Hold")], ["12 facts", "0"]);

  await page.click("h1");
  await page.keyboard.press("ArrowLeft");
  assert.deepEqual([await page.inputValue("#step"), await tokens(page, "Hold")], ["3", "1"]);
  await go(page, 99);
  assert.ok(await page.isDisabled("#next"));
  assertLines(await rows(page, "agenda"), [/empty/]);
});

test("a fact is explained down to stated facts", async (test) => {
  const page = await recording(test, "shop.html");
  await go(page, 1);
  await choose(page, "Invoice { order: 7");
  assertLines(await rows(page, "why"), [
    /^Invoice { order: 7, due: 225 }.* inserted by bill at step 1$/,
    /^Order { id: 7, .* stated$/,
    /^not Hold { customer }$/,
    /^let off: u64 = sum\(percent\) .* → 10/,
    /^Discount { order: 7, percent: 10 }.* inferred by gold_discount$/,
    /^Order { id: 7, .* stated$/,
    /^Customer { id: 1, tier: Gold }.* stated$/,
  ]);
  await page.screenshot({ path: file("shop.png") });
  await choose(page, "Hold");
  await go(page, 5);
  assertLines(await rows(page, "why"), [/^Gone since step 4/, /^Hold { customer: 3 }.* stated$/]);
});

test("labels fit their boxes, and no boxes overlap", async (test) => {
  const page = await recording(test, "shop.html");
  const nodes = await page.$$eval(".node", (nodes) =>
    nodes.map((node) => [...node.querySelectorAll(":scope > rect, :scope > text")].map((part) => part.getBoundingClientRect().toJSON())),
  );
  const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  assert.ok(nodes.length > 10);
  nodes.forEach(([box, ...lines], at) => {
    assert.ok(lines.every((line) => line.left >= box.left && line.right <= box.right));
    assert.ok(!nodes.slice(0, at).some(([other]) => overlap(box, other)));
  });
});

test("at 10,000 firings the page stays small, and says that it was cut", async (test) => {
  const page = await recording(test, "long.html");
  assert.match(await page.textContent("#cut"), /first 10,000 of 10,500 firings/);
  for (const step of [0, 5000, 10000]) {
    await go(page, step);
    assert.equal(await tokens(page, "Done"), step.toLocaleString("en"));
    assert.ok((await page.locator("*").count()) < 3000);
  }
  await page.fill("#filter", "progress");
  assert.equal(await page.textContent("#count"), "1 of 10,501 facts");
  await choose(page, "Progress(10000)");
  assert.match((await rows(page, "why")).join("\n"), /inferred by progress\n.*count\(\).* → 10000\nDone\(0\)[^]*… and more$/);
  await page.screenshot({ path: file("long.png") });
  await page.fill("#filter", "");
  const milliseconds = await page.evaluate(() => {
    const start = performance.now();
    for (let step = 0; step < 50; step++) document.getElementById("previous").click();
    return (performance.now() - start) / 50;
  });
  test.diagnostic(`${milliseconds.toFixed(0)} ms for each step`);
});

test("facts' text stays text", async (test) => {
  const page = await recording(test, "text.html");
  const texts = JSON.parse(read("text.json"));
  assert.deepEqual((await page.locator("#memory .text").allTextContents()).slice(0, texts.length), texts);
  for (const [at, text] of texts.entries()) {
    await page.locator("#memory .row").nth(at).click();
    assert.equal(await page.textContent("#why .text"), text);
    await page.click("#next");
    assert.equal(await page.textContent("#changes .text"), text);
  }
  assert.match(await page.textContent("#network"), /<\/script><!--/);
  assert.deepEqual([await page.title(), await page.locator("img").count(), await page.locator("script").count()], ["Works: recording", 0, 2]);
  await page.screenshot({ path: file("text.png") });
});
