// What the pages say of games, clocks and results. docs/rules.md has the rules in full.

/** @import { Game, Mode, Person, Update, Events } from "./types.js" */

const GAMES = { 2048: "2048", chain: "Chain", match3: "Match-3", blast: "Blast" };
const ABOUT = {
  2048: "Slide the tiles. Equal ones merge.",
  chain: "Slide the tiles. Equal ones merge, and merge on in the same slide.",
  match3: "Swap two neighbours to line up three or more.",
  blast: "Swap two neighbours to line up three. Four or more leave a special gem; swap two of those together.",
};
/** Full health in a Battle, and the goal of a Race. */
export const NUMBERS = {
  2048: { health: 3, goal: 1024 },
  chain: { health: 3, goal: 1024 },
  match3: { health: 300, goal: 1500 },
  blast: { health: 1000, goal: 2000 },
};

/** @param {Game} game */
export function hasTiles(game) {
  return game === "2048" || game === "chain";
}

/** @param {{game: Game, mode: Mode}} setup */
export function title({ game, mode }) {
  return `${GAMES[game]} ${mode === "battle" ? "Battle" : "Race"}`;
}

/** @param {{game: Game, mode: Mode}} setup */
export function rules({ game, mode }) {
  const { goal } = NUMBERS[game];
  if (mode === "race") return [ABOUT[game], `The first to ${hasTiles(game) ? "make" : "score"} ${goal} wins.`];
  const fight = hasTiles(game)
    ? "Making 64 or more cancels your own stones, and throws the rest. A jammed board costs one of three lives."
    : "Your points cancel the hits that are coming, and the rest hit back. With no health left, you are out.";
  return [ABOUT[game], fight];
}

/** @param {Game} game */
export function controls(game) {
  if (hasTiles(game)) return "Swipe, or use the arrow keys or WASD. Keep moving: idling in a Battle drops stones.";
  const charges = game === "blast" ? " A swap spends one of three charges, which come back." : "";
  return `Drag a gem, or tap it and a neighbour. With keys: arrows, Enter, then an arrow. A wrong swap costs a second.${charges}`;
}

/** Keeps a name that is written from right to left from turning the words around it. @param {string} name */
export function isolated(name) {
  return `\u2068${name}\u2069`;
}

/** The server's causes have no capital and no full stop. @param {string} cause */
export function sentence(cause) {
  return `${cause.charAt(0).toUpperCase()}${cause.slice(1)}.`;
}

/** @param {Person} person */
export function label({ name, bot }) {
  return bot && !name.includes("(bot") ? `${name} (bot)` : name;
}

/** @param {number} ms */
export function clock(ms) {
  const seconds = Math.floor(Math.max(0, ms) / 1000);
  const pad = (/** @type {number} */ number) => String(number).padStart(2, "0");
  const minutes = Math.floor(seconds / 60);
  return `${minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${pad(minutes % 60)}`}:${pad(seconds % 60)}`;
}

/** @param {number} place */
export function ordinal(place) {
  const isTeen = Math.floor(place / 10) % 10 === 1;
  return place + ((!isTeen && ["th", "st", "nd", "rd"][place % 10]) || "th");
}

/** @param {number} number @param {string} thing */
export function count(number, thing) {
  return `${number} ${thing}${number === 1 ? "" : "s"}`;
}

/**
 * The bodies of an update's events of one kind.
 * @template {keyof Events} Kind
 * @param {Update} update @param {Kind} kind
 * @returns {Events[Kind][]}
 */
export function eventsOf(update, kind) {
  return update.events.flatMap((event) => (typeof event === "object" && event[kind] ? [event[kind]] : []));
}

/** What is worth a word under the board, the weightiest first.
 * @param {Update} update @param {Game} game @param {Mode} mode
 * @returns {[words: string, tone: string] | null} */
export function callout(update, game, mode) {
  const amount = (/** @type {number} */ number) => (hasTiles(game) ? count(number, "stone") : number);
  const damage = eventsOf(update, "hit").reduce((sum, hit) => sum + hit.damage, 0);
  const steps = eventsOf(update, "cascade")[0]?.steps.length ?? 0;
  if (update.events.includes("jammed")) return [mode === "battle" ? "Jammed: a life is lost" : "Jammed", "bad"];
  if (damage > 0) return [`Hit for ${damage}`, "bad"];
  if (update.events.includes("wrong_swap")) return ["No match there", "bad"];
  const parts = [
    ...(steps > 1 ? [`Chain ×${steps}`] : []),
    ...eventsOf(update, "blocked").map((blocked) => `Cancelled ${amount(blocked.amount)}`),
    ...eventsOf(update, "attack").map((attack) => `Sent ${amount(attack.amount)}`),
    ...(update.events.includes("redealt") ? ["Dealt again"] : []),
  ];
  if (parts.length > 0) return [parts.join(" · "), "accent"];
  return eventsOf(update, "stone").length > 0 ? ["A stone has landed", "dim"] : null;
}
