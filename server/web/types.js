// The parts of the JSON protocol and the API that the pages use. Only the type checker reads this file.

/**
 * @typedef {"2048" | "chain" | "match3" | "blast"} Game
 * @typedef {"battle" | "race"} Mode
 * @typedef {"left" | "right" | "up" | "down"} Direction
 * @typedef {[row: number, column: number]} Cell
 * @typedef {number[][]} Rows
 * @typedef {{slide?: Direction, swap?: [Cell, Cell]}} Move
 * @typedef {{groups: Cell[][], broken: Cell[], points: number, board: Rows}} Step
 * @typedef {{amount: number, in_ms: number}} Waiting
 * @typedef {{health: number, stones: number[], queue: Waiting[], away_until: number | null, done: boolean}} Status
 */

/**
 * Each event that has a body. The others are bare names.
 * @typedef {object} Events
 * @property {{amount: number}} attack
 * @property {{amount: number}} blocked
 * @property {{cell: Cell}} stone
 * @property {{steps: Step[]}} cascade
 * @property {{damage: number}} hit
 * @property {{step: number, cell: Cell, gem: string}} made
 * @property {{step: number, kind: string, hit: Cell[]}} blast
 * @property {{ready: number}} charges
 */

/**
 * @typedef {{seq: number, score: number, board: Rows, locked_ms: number, at: number, status: Status}} Position
 * @typedef {Position & {side: number, played: Move | null, events: (string | Partial<Events>)[], target?: number | null}} Update
 * @typedef {{name: string, bot?: boolean, rating?: number | null}} Person
 * @typedef {{at: number, reason: string, by: number | null}} Exit
 * @typedef {{before: number, after: number}} RatingChange
 */

/**
 * `start` and `royale`.
 * @typedef {object} Start
 * @property {string} id
 * @property {Game} game
 * @property {Mode} mode
 * @property {number | null} you
 * @property {(Person & Position)[]} sides
 * @property {number} starts_in_ms
 * @property {number} clock_ms
 * @property {number | null} paused_ms
 * @property {number} spectators
 * @property {(Exit | null)[]} [exits]
 */

/**
 * How a match ended. `places` is empty if it counts for nobody, and `absent` is the side that aborted it.
 * @typedef {{places: number[], reason: string, ratings?: RatingChange[] | null, absent?: number}} Outcome
 * @typedef {Outcome & {id: string, game: Game, mode: Mode, live: boolean, names: string[]}} MatchFacts
 * @typedef {{at: number, percent: number}} Chance
 */

/**
 * @typedef {object} Party
 * @property {string} code
 * @property {string} host
 * @property {{game: Game, mode: Mode, wins: number, bots: number}} settings
 * @property {{name: string, plays: boolean, watches: boolean, ready: boolean, away: boolean}[]} members
 * @property {string | null} live
 * @property {{names: string[], wins: number[], winner: string | null} | null} series
 * @property {{name: string, wins: number, points: number}[]} table
 */

/**
 * @typedef {Person & {place: number, points: number, results: string, state: string, playing: string | null}} Entrant
 * @typedef {object} Tournament
 * @property {string} id
 * @property {string} code
 * @property {string} name
 * @property {Game} game
 * @property {Mode} mode
 * @property {"upcoming" | "running" | "closing" | "finished" | "cancelled"} phase
 * @property {number} starts_in_ms
 * @property {number} ends_in_ms
 * @property {number} entrants
 * @property {number} page
 * @property {Entrant[]} standings
 * @property {Entrant | null} you
 * @property {{id: string, names: string[]}[]} live
 * @property {Entrant[]} podium
 */

/**
 * The body of each message from the server.
 * @typedef {object} Messages
 * @property {{name: string, token: string, in_match: boolean}} welcome
 * @property {{code: string, message: string, about: string | null}} error
 * @property {{sent: number}} pong
 * @property {undefined} restarting
 * @property {{text: string}} notice
 * @property {{name: string}} renamed
 * @property {{from: string, text: string, audience: string}} chat
 * @property {{game: Game, mode: Mode}} seeking
 * @property {Start} start
 * @property {Start} royale
 * @property {{is_held: boolean}} held
 * @property {Update} update
 * @property {Update} royale_update
 * @property {{from: number, to: number, amount: number}} royale_attack
 * @property {{side: number, exit: Exit}} royale_exit
 * @property {{id: string, winner: number | null, reason: string, ratings: RatingChange[] | null}} end
 * @property {{id: string, places: number[], reason: string}} royale_end
 * @property {{id: string, ratings: RatingChange[] | null}} saved
 * @property {{count: number}} spectators
 * @property {{side: number}} rematch
 * @property {{side: number}} left
 * @property {Party} party
 * @property {{cause: string | null}} party_left
 * @property {Tournament} tournament
 * @property {{starts_in_ms: number}} paired
 * @property {{from: string, game: Game, mode: Mode}} offered
 * @property {{from: string}} offer_ended
 */

export {};
