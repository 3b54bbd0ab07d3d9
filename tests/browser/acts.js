// What a visitor does and sees on a page, by touch and by eye.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core"), "utf8");

export function press(page, name) {
  return page.getByRole("button", { name, exact: true }).click();
}

export async function arrive(page, link, name) {
  await page.goto(link);
  await page.getByLabel("Your name").fill(name);
  await page.keyboard.press("Enter");
}

export async function untilCountdownIsOver(page) {
  await page.locator(".playing").waitFor();
  await page.locator(".countdown").waitFor({ state: "hidden" });
}

/** A board as the protocol writes one, read from what is drawn. */
export function boardOf(page, side = ".own") {
  return page.locator(`${side} .board`).evaluate((board) => {
    const valueOf = ({ classList, className, dataset }) => {
      if (classList.contains("stone")) return -1;
      if (!classList.contains("gem")) return Number(dataset.shows ?? 0);
      const special = ["row", "column", "bomb", "prism"].findIndex((name) => classList.contains(name)) + 1;
      return 10 * special + Number(/g(\d)/.exec(className)[1]);
    };
    const values = [...board.children].map((well) => valueOf(well.firstElementChild));
    const size = Math.sqrt(values.length);
    return Array.from({ length: size }, (_, row) => values.slice(row * size, (row + 1) * size));
  });
}

/** Real touches on the player's own board, at places given as shares of its width and height. */
export async function fingerOn(page) {
  const devtools = await page.context().newCDPSession(page);
  return async (...places) => {
    const box = await page.locator(".own .board").boundingBox();
    for (const [number, [x, y]] of places.entries()) {
      const touchPoints = [{ x: box.x + x * box.width, y: box.y + y * box.height }];
      await devtools.send("Input.dispatchTouchEvent", { type: number === 0 ? "touchStart" : "touchMove", touchPoints });
    }
    await devtools.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  };
}

/** Nothing that axe-core calls serious, and no scrolling sideways. */
export async function assertAccessible(page) {
  await page.evaluate(AXE);
  const { violations } = await page.evaluate(() => window.axe.run({ preload: false }));
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  assert.deepEqual(
    serious.map(({ id, nodes }) => `${page.url()} ${id}: ${nodes[0].html} ${nodes[0].failureSummary}`),
    [],
  );
  const width = await page.evaluate(() => document.documentElement.scrollWidth);
  assert.ok(width <= page.viewportSize().width, `${page.url()} is ${width} px wide`);
}
