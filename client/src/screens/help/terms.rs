//! The words of the game, each explained before another leans on it. A page has 21 rows of 68 columns.

type Terms = &'static [(&'static str, &'static str)];

pub(super) const TILES: Terms = &[
    ("2048", "Slide the tiles. Two equal ones that meet merge into their sum."),
    ("Chain", "The same, but a merged tile merges on: 2 2 4 makes 8, a chain ×2."),
    ("Jam", "A full board on which nothing can merge, so that no move is left."),
    ("Life ♥", "You have three. A jam costs one, and gives you a fresh board."),
    (
        "Battle",
        "The last player with a life wins. At 5:00 more lives win, and only if they are level does the score count.",
    ),
    (
        "Stone",
        "It takes up a cell. It slides, never merges, and is gone after 12 of your moves (24 from 2:00). It shows \
         how many are left, and where it came from: an attack, the clock, or being idle.",
    ),
    (
        "Queue",
        "The bar beside a board, where up to four stones wait. One drops on the board every 2.5 s. █ is an attack's, \
         ▒ is the clock's.",
    ),
    ("Attack", "Merging to 64 sends one stone to your opponent's queue, 128 sends two, 256 three, and so on."),
    ("Cancel", "An attack first takes stones out of your own queue, one for one."),
    ("Clock", "It adds a stone to both queues every 5 s, so that a match ends."),
    (
        "Idle",
        "5 s without a move drops a stone straight on your board, and then another each second. You are warned first.",
    ),
    ("K.O.", "Knocked out: the last life is gone."),
    (
        "Race",
        "No stones or lives: the first to make 1024 wins. If you jam, your score stands for the other to beat. At \
         4:00 the higher score wins.",
    ),
];

pub(super) const GEMS: Terms = &[
    ("Swap", "Pick up the gem in [ ], then press a direction. Or click or drag."),
    (
        "Line",
        "Three or more equal gems in a row or column. They clear and score: 10 points for three, 15 for four, 20 for \
         five, and more above that.",
    ),
    ("Chain", "Falling gems make new lines. Chain ×3 is three rounds of that."),
    ("Frozen", "A swap that makes no line stops your moves for a second."),
    ("Health ♥", "You have 300. Damage takes it away."),
    (
        "Battle",
        "The last player with health wins. At 5:00 more health wins, and only if it is level does the score count.",
    ),
    (
        "Attack",
        "A swap's points beyond its first 10 go to your opponent as damage, so a plain three sends none. Damage is \
         doubled from 2:00, tripled from 3:00, and four times over from 4:00.",
    ),
    ("Queue", "The bar beside a board: damage that waits 3 s before it lands."),
    ("Cancel", "Your points first take damage out of your own queue. A three does."),
    ("Hit", "Damage that lands. It also turns a gem to stone for each 10 points."),
    (
        "Stone ░",
        "It comes from your opponent's hit. It cannot be swapped or lined up, and breaks when a gem beside it clears.",
    ),
    ("K.O.", "Knocked out: no health is left."),
    ("Race", "No attacks: the first to 1,500 points wins, or the leader at 4:00."),
];

pub(super) const BLAST: Terms = &[
    ("Blast", "Match-3 with special gems. ← turns back to the words of match-3."),
    (
        "═●═ ║●║",
        "A line gem, from four in a line. Line it up with its colour, and it clears its row ═ or its column ║.",
    ),
    ("@●@", "A bomb, from an L, a T or a cross. Lined up, it clears the 3×3."),
    (
        "/_\\",
        "A prism, from five in a line. Swap it with any gem to clear all of that colour. If a blast hits it, it clears the commonest colour.",
    ),
    ("A blast", "It scores 3 a gem, breaks stones, and sets off other special gems."),
    (
        "Combine",
        "Swap two special gems, of any colours, for 75 points more. Two lines make a cross, a line and a bomb a wide \
         cross, two bombs a 5×5. A prism turns its partner's colour into that kind and fires them all. Two prisms \
         clear the board.",
    ),
    ("Chain", "Its second round scores 1.5 times, its third twice, and so on."),
    (
        "Charges",
        "In a match a swap spends one. One comes back every 2.5 s, and you can save three. A swap waits in ( ) for one, or for falling gems.",
    ),
    (
        "Battle",
        "You have 1,000 health ♥. A hit makes a stone ░ for each 25 points. From 2:00 the clock shows ×2, then ×3 and ×4: that multiplies the damage of a hit, but only up to 400.",
    ),
    ("Race", "No attacks: the first to 2,000 points wins, or the leader at 4:00."),
    (
        "Stars",
        "A solo game of 30 swaps earns one. What the level 3 bot usually scores earns two, and what level 5 does, three.",
    ),
];

pub(super) const FRIENDS: Terms = &[
    (
        "Party",
        "One code brings friends to one place. A match starts when all who play are ready, or when the host says so. It is unrated.",
    ),
    ("Series", "Two in a party play duels, until one has the wins needed."),
    ("Points", "In a party's table, one for each player that you finished ahead of."),
    (
        "Royale",
        "3 to 16 players, each with a duel's board. In a Battle the last board standing wins. A Race closes 30 s after its first finisher.",
    ),
    ("Target ▸", "The rival who gets your attacks. It changes every 10 s, and nobody has more than one attacker."),
    (
        "Pressure",
        "It rises from 1:00. The clock then sends stones that many times as often, or with gems more and more damage.",
    ),
    (
        "Rivals",
        "Each small board shows lives or health ♥, and a red bar of what is about to land. ! means danger. .2 is 256, and 1k is 1024.",
    ),
    ("K.O.s", "A knock-out goes to the last rival whose attack arrived."),
    ("Names", "Select one to challenge, follow, star or block that player. A challenge is rated, and lapses in 30 s."),
    ("Star ★", "They are listed first, and you hear when they arrive."),
    ("Block", "No chat, challenge or pairing between you. They are not told."),
    ("/", "A chat line that starts with it is a command, such as /challenge bo. /help lists them."),
];

pub(super) const REST: Terms = &[
    ("Abort", "A match that counts for nobody, since a player left before their first move, or had not moved by 0:15."),
    ("Forfeit", "A loss for making no valid move in 30 s."),
    ("Resign", "To give a match up, which loses it."),
    ("Bot", "A program that plays. There are five levels, and you can pause."),
    ("Rating", "Your strength on one server, from 1500. An unrated match leaves it."),
    ("Ping", "How long the server takes to answer. Your own moves never wait."),
    (
        "Review",
        "A replay with a chart of your chance of winning. Its turning points are where that fell most. Try another move \
         there.",
    ),
    ("Outlook", "In a solo review, how promising the bot finds a board."),
    ("Solo", "A game alone. Undo, a hint or the bot is help, and sets no record."),
    ("Sprint", "Solo against the clock, to a tile or a score, beside your best."),
    (
        "Daily",
        "One puzzle a day for everyone, from midnight UTC. Your score after 250 moves, or 30 swaps, counts: that of \
         your first try without help.",
    ),
    (
        "Par",
        "What the level 3 bot usually scores in that puzzle. ▲ = ▼ say if you were ahead, level or behind after each fifth.",
    ),
    ("Streak", "The days in a row on which you have played a daily puzzle."),
    ("Seed", "The number that fixes which tiles or gems come."),
    ("TV", "It shows the best live match on a server, and then the next."),
];

pub(super) const TOURNAMENTS: Terms = &[
    (
        "Arena",
        "Play as many matches as the clock allows. After each you are paired again, with someone near you in the standings.",
    ),
    ("Points", "A win is 2, a draw 1 and a loss 0. The digits beside a name are their results, the latest last."),
    ("×2", "After two wins in a row, results count double until one is not a win."),
    ("Ties", "They go to whoever has met opponents with more points."),
    ("Pairing", "It finds you on any screen, after a warning at the top, but never in another match."),
    ("Pause", "Come late, pause, leave and return: your points stay."),
    ("No move", "If you do not move, or abort, you lose that match and are paused."),
    (
        "The end",
        "Pairing closes 30 s before it. Matches that are on are played out, and count. The first three get the podium.",
    ),
];
