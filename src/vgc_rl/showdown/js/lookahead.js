// Plays single turns in determinizations, for search. It never touches a real battle.
"use strict";

const { splitLog } = require("./battles");
const { rebuild } = require("./rebuild");

const MAX_REQUESTS = 20;

/**
 * @typedef {import("./rebuild").Determinization} Determinization
 * @typedef {{determinization: number, seed: string, choices: Array<?string>}} Trial
 * @typedef {{lines?: string[], request?: ?object, winner?: ?number, error?: string}} Result
 *   There is no request once the battle has ended.
 */

/** @param {object} side @returns {object[]} */
function bench(side) {
  return side.pokemon.slice(2).filter((pokemon) => !pokemon.fainted);
}

/** @param {object} side @returns {boolean} Whether it has a real decision between two turns. */
function isToDecide(side) {
  const { battle, activeRequest } = side;
  if (battle.requestState === "move") return true;
  if (!activeRequest.forceSwitch || battle.queue.peek()) return false;
  return bench(side).length > 1 || activeRequest.forceSwitch.every(Boolean);
}

/** @param {object} battle @param {object} side @param {string} choice */
function choose(battle, side, choice) {
  if (!battle.choose(side.id, choice))
    throw new Error(side.choice.error || `${choice} was refused`);
}

/** @param {Determinization} facts @param {Trial} trial @param {number} viewer @returns {Result} */
function playTurn(facts, { seed, choices }, viewer) {
  const battle = rebuild(facts, seed);
  const logStart = battle.log.length;
  battle.sides.forEach((side, n) => choices[n] && choose(battle, side, choices[n]));
  for (let asked = 0; !battle.ended && !isToDecide(battle.sides[viewer]); asked++) {
    if (asked > MAX_REQUESTS) throw new Error("The turn never ends.");
    // The first on the bench comes in, as Showdown's default has it.
    for (const side of battle.sides.filter((one) => !one.isChoiceDone())) {
      choose(battle, side, "default");
    }
  }
  return {
    lines: splitLog(battle.log, logStart)[viewer],
    request: battle.ended ? null : battle.sides[viewer].activeRequest,
    winner: battle.winner ? battle.sides.findIndex(({ name }) => name === battle.winner) : null,
  };
}

/** @template T @param {() => T} work @returns {T | {error: string}} */
function guarded(work) {
  try {
    return work();
  } catch (error) {
    return { error: error.message };
  }
}

/**
 * @param {{determinizations: Determinization[], trials: Trial[], viewer: number}} args
 * @returns {Result[]}
 */
function playTurns({ determinizations, trials, viewer }) {
  return trials.map((trial) =>
    guarded(() => playTurn(determinizations[trial.determinization], trial, viewer)),
  );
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
 * @returns {object[]} Each side's request.
 */
function requestsIn({ determinizations, seed, showHidden }) {
  const requestsOf = (facts) =>
    rebuild(facts, seed).sides.map((side) => requestOf(side, showHidden));
  return determinizations.map((facts) => guarded(() => ({ requests: requestsOf(facts) })));
}

module.exports = { playTurns, requestsIn };
