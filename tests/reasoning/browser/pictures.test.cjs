// Graphviz and Mermaid accept what a network prints, and draw its texts as they are.

const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const { test } = require("node:test");
const { file, open, read } = require("./browser.cjs");

const painters = {
  async dot(page, source) {
    await page.setContent(execFileSync("dot", ["-Tsvg"], { input: source, encoding: "utf8" }));
  },
  async mmd(page, source) {
    await page.addScriptTag({ path: require.resolve("mermaid/dist/mermaid.min.js") });
    await page.evaluate(async (source) => (document.body.innerHTML = (await mermaid.render("chart", source)).svg), source);
  },
};

for (const [format, paint] of Object.entries(painters)) {
  test(`every kind of node is drawn from .${format}`, async (test) => {
    const [page, source] = [await open(test, "about:blank"), read(`everything.${format}`)];
    await paint(page, source);
    assert.equal(await page.locator("g.node").count(), source.match(/^ {2}n\d+ ?[[(]/gm).length);
    await page.locator("svg").first().screenshot({ path: file(`everything-${format}.png`) });
  });

  test(`text stays text in .${format}`, async (test) => {
    const page = await open(test, "about:blank");
    await paint(page, read(`hostile.${format}`));
    const squeeze = (text) => text.replace(/[\s\u2060]/g, "");
    const labels = (await page.locator("g.node").allTextContents()).map(squeeze);
    const texts = JSON.parse(read("hostile.json")).map(squeeze);
    assert.equal(labels.length, 2 * texts.length);
    for (const text of texts) assert.ok(labels.some((label) => label.endsWith(text)), `${text} is not in ${labels}`);
    assert.equal(await page.locator("a, img, b, strong, em, i, math").count(), 0);
  });
}
