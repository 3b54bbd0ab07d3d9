// A slide and a swap, so that the player's own shows before the server answers. They are all of the rules that is here.

/** @import { Cell, Direction, Game, Rows } from "./types.js" */

/** @typedef {{rows: Rows, moved: boolean, paths: {from: Cell, to: Cell, value: number}[]}} Slid */

/** The cells of one line, starting at the wall that its tiles slide toward.
 * @param {Direction} direction @param {number} line @returns {Cell[]} */
function cellsOf(direction, line) {
  const places = direction === "left" || direction === "up" ? [0, 1, 2, 3] : [3, 2, 1, 0];
  return places.map((place) => (direction === "left" || direction === "right" ? [line, place] : [place, line]));
}

/** Any negative cell is a stone, which slides and never merges. No new tile is added.
 * @param {Rows} before @param {Direction} direction @param {Game} game @returns {Slid} */
export function slide(before, direction, game) {
  const rows = before.map((row) => row.map(() => 0));
  const paths = [];
  for (let line = 0; line < 4; line++) {
    const cells = cellsOf(direction, line);
    /** @type {{value: number, sources: Cell[]}[]} */
    const tiles = [];
    for (const cell of cells) {
      let tile = { value: before[cell[0]][cell[1]], sources: [cell] };
      if (tile.value === 0) continue;
      for (let near = tiles.at(-1); near && near.value === tile.value && tile.value > 0; near = tiles.at(-1)) {
        const hasMerged = near.sources.length > 1 || tile.sources.length > 1;
        if (hasMerged && game !== "chain") break;
        tiles.pop();
        tile = { value: 2 * tile.value, sources: [...near.sources, ...tile.sources] };
      }
      tiles.push(tile);
    }
    for (const [place, { value, sources }] of tiles.entries()) {
      const to = cells[place];
      rows[to[0]][to[1]] = value;
      paths.push(...sources.map((from) => ({ from, to, value: before[from[0]][from[1]] })));
    }
  }
  return { rows, paths, moved: String(rows) !== String(before) };
}

/** `null` unless they are two gems that share an edge. Nothing is cleared.
 * @param {Rows} before @param {Cell} a @param {Cell} b @returns {Rows | null} */
export function swap(before, a, b) {
  const [first, second] = [a, b].map(([row, column]) => before[row]?.[column] ?? 0);
  if (first <= 0 || second <= 0 || Math.abs(a[0] - b[0]) + Math.abs(a[1] - b[1]) !== 1) return null;
  const rows = before.map((row) => [...row]);
  rows[a[0]][a[1]] = second;
  rows[b[0]][b[1]] = first;
  return rows;
}
