//! Minesweeper: positions, counting, sampling, players and win rates.
