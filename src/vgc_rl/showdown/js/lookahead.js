// Starts trial battles from determinizations, for search. It never touches a real battle.
"use strict";

const { host } = require("./battles");
const { dealDice } = require("./dice");
const { rebuild } = require("./rebuild");

/**
 * @typedef {import("./rebuild").Determinization} Determinization
 * @typedef {{id: number, determinization: number, dice: ?number[], choices: Array<?string>}} Trial
 *   `dice` are a seed and a number. Without them, Showdown's own are rolled.
 */

/**
 * @param {{determinizations: Determinization[], trials: Trial[], seed: string}} args
 * @returns {import("./battles").Update[]} `advance` plays them on.
 */
function startTrials({ determinizations, trials, seed }) {
  return trials.map(({ id, determinization, dice, choices }) => {
    const build = () => {
      const battle = rebuild(determinizations[determinization], seed);
      if (dice) dealDice(battle, ...dice);
      return battle;
    };
    return host(id, build, choices);
  });
}

/** @param {object} side @param {boolean} showHidden @returns {object} */
function requestOf({ activeRequest, active }, showHidden) {
  activeRequest.active?.forEach((entry, slot) => {
    if (!showHidden) return;
    if (active[slot].trapped) entry.trapped = true;
    const disabled = active[slot].moveSlots.filter((move) => move.disabled).map(({ id }) => id);
    // A locked move is played whatever disables it, and comes with no `disabled`.
    for (const move of entry.moves.filter((each) => "disabled" in each)) {
      move.disabled ||= disabled.includes(move.id);
    }
  });
  return activeRequest;
}

/**
 * @param {{determinizations: Determinization[], seed: string, showHidden: boolean}} args
 * @returns {Array<{requests: object[]} | {error: string}>} Each side's request.
 */
function requestsIn({ determinizations, seed, showHidden }) {
  return determinizations.map((facts) => {
    try {
      return { requests: rebuild(facts, seed).sides.map((side) => requestOf(side, showHidden)) };
    } catch (error) {
      return { error: error.message };
    }
  });
}

module.exports = { requestsIn, startTrials };
