// One headless Chromium for a file of tests, and the files that the Rust tests left for them.

const assert = require("node:assert/strict");
const fs = require("node:fs");
const path = require("node:path");
const { after, before } = require("node:test");
const { chromium } = require("playwright-core");

let browser;
before(async () => (browser = await chromium.launch({ executablePath: process.env.CHROMIUM })));
after(() => browser.close());

const file = (name) => path.join(process.env.PICTURES, name);
const read = (name) => fs.readFileSync(file(name), "utf8");

/** A new page. The test fails if a script on it does, or if it asks for anything but `url`. */
async function open(test, url) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, offline: true });
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("request", (request) => request.url() !== url && faults.push(request.url()));
  test.after(() => page.close().then(() => assert.deepEqual(faults, [])));
  await page.goto(url);
  return page;
}

module.exports = { file, open, read };
