// The player's own slide or swap: that it is the engine's, and that it shows before the server has answered.

import assert from "node:assert/strict";
import { test } from "node:test";

import { arrive, boardOf, press, untilCountdownIsOver } from "./acts.js";
import { DESKTOP, Rig, eventually } from "./rig.js";

/** A whole number below the one that it is given, the same in every run. */
function seeded(state) {
  return (limit) => Math.floor(((state = (state * 48271) % 2147483647) / 2147483647) * limit);
}

/** Gives the page's answer and the engine's to each question. */
async function compare(context, questions, answer) {
  const rig = new Rig(context);
  await rig.serve();
  const page = await rig.visitor(DESKTOP);
  await page.goto(`${rig.site}play/here`);
  const moves = await page.evaluateHandle(() => import(document.querySelector("[href$='/moves.js']").href));
  const step = (lines) =>
    rig
      .run(["step"], lines.map((line) => JSON.stringify(line)).join("\n"))
      .trim()
      .split("\n")
      .map(JSON.parse);
  return { step, ours: await moves.evaluate(answer, questions), theirs: step(questions) };
}

test("a slide is the engine's, with stones, in 2048 and in Chain", async (context) => {
  const below = seeded(1);
  const questions = Array.from({ length: 4000 }, (_, number) => {
    const values = [0, 2, 2, 4, 4, 8, 16, -1, 0, 1024].slice(0, 2 + below(9));
    const board = Array.from({ length: 4 }, () => Array.from({ length: 4 }, () => values[below(values.length)]));
    return { game: number % 2 ? "2048" : "chain", board, move: { slide: ["left", "right", "up", "down"][below(4)] } };
  });
  const { ours, theirs } = await compare(context, questions, ({ slide }, all) =>
    all.map(({ game, board, move }) => slide(board, move.slide, game)),
  );
  for (const [number, { rows, moved }] of ours.entries()) {
    assert.deepEqual([rows, moved], [theirs[number].after, theirs[number].moved], JSON.stringify(questions[number]));
  }
  assert.ok(ours.some(({ moved }) => moved) && ours.some(({ moved }) => !moved));
});

test("a swap is refused where the engine refuses it, and otherwise leads to the engine's step", async (context) => {
  const below = seeded(2);
  const questions = Array.from({ length: 2000 }, () => {
    const board = Array.from({ length: 8 }, () => Array.from({ length: 8 }, () => (below(8) ? 1 + below(5) : -1)));
    const from = [below(8), below(8)];
    return { game: "match3", board, move: { swap: [from, [from[0] + below(2), from[1] + below(3)]] } };
  });
  const { step, ours, theirs } = await compare(context, questions, ({ swap }, all) =>
    all.map(({ board, move }) => swap(board, ...move.swap)),
  );
  assert.deepEqual(
    ours.map(Boolean),
    theirs.map(({ error }) => !error),
  );
  const steps = step(ours.filter(Boolean).map((board) => ({ game: "match3", board })));
  assert.deepEqual(
    steps,
    theirs.filter(({ error }) => !error),
  );
  assert.ok(steps.length > 100 && steps.length < 1900);
});

for (const game of ["2048", "match3"]) {
  test(`in ${game} a move by the keys alone shows while the link is held, and the answer completes it`, async (context) => {
    const rig = new Rig(context);
    await rig.serve();
    const relay = await rig.relay();
    const page = await rig.visitor(DESKTOP);
    await arrive(page, `${relay.site}play/here`, "ana");
    await page.locator("#game").selectOption(game);
    await page.locator("#mode").selectOption("race");
    await press(page, "Play a bot");
    await untilCountdownIsOver(page);
    const board = await boardOf(page);
    const { best } = JSON.parse(rig.run(["step"], JSON.stringify({ game, board, hint: true })));

    const release = relay.hold();
    let expected = structuredClone(board);
    if (best.slide) {
      await page.keyboard.press({ left: "a", right: "d", up: "w", down: "s" }[best.slide]);
      expected = JSON.parse(rig.run(["step"], JSON.stringify({ game, board, move: best }))).after;
    } else {
      const [[row, column], [otherRow, otherColumn]] = best.swap.toSorted();
      const keys = [
        ["ArrowUp", 3],
        ["ArrowLeft", 3],
        ["ArrowDown", row],
        ["ArrowRight", column],
        ["Enter", 1],
      ];
      for (const key of keys.flatMap(([key, times]) => Array(times).fill(key))) await page.keyboard.press(key);
      await page.keyboard.press(otherRow > row ? "ArrowDown" : "ArrowRight");
      expected[row][column] = board[otherRow][otherColumn];
      expected[otherRow][otherColumn] = board[row][column];
    }
    assert.deepEqual(await boardOf(page), expected);
    release();
    await eventually("the new pieces have come", async () => String(await boardOf(page)) !== String(expected));
  });
}
