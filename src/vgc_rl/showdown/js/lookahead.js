// Starts trial battles from determinizations, for search. It never touches a real battle.
"use strict";

const { host } = require("./battles");
const { copier } = require("./copies");
const { dealDice } = require("./dice");
const { rebuild } = require("./rebuild");

/**
 * @typedef {{id: number, determinization: number, dice: ?number[], choices: Array<?string>}} Trial
 *   `dice` is a seed and a sample number. If it is null, Showdown's own PRNG is used.
 * @typedef {{battle: object, copy: () => import("./copies").Copy}} Original Copied, never played.
 */

const MOST_ORIGINALS = 256;
/** @type {Map<string, Original>} An LRU cache of rebuilt battles. */
const originals = new Map();

/** @param {string} facts A `Determinization`, as JSON. @param {string} seed @returns {Original} */
function originalOf(facts, seed) {
  const key = seed + facts;
  let original = originals.get(key);
  if (!original) {
    const build = () => rebuild(JSON.parse(facts), seed);
    const battle = build();
    original = { battle, copy: copier(battle, build) };
  }
  originals.delete(key);
  originals.set(key, original);
  if (originals.size > MOST_ORIGINALS) originals.delete(originals.keys().next().value);
  return original;
}

/**
 * @param {{determinizations: string[], trials: Trial[], seed: string}} args
 * @returns {import("./battles").Update[]} Continue the trials with `advance`.
 */
function startTrials({ determinizations, trials, seed }) {
  const found = [];
  return trials.map(({ id, determinization, dice, choices }) => {
    const facts = determinizations[determinization];
    const build = () => {
      found[determinization] ??= originalOf(facts, seed);
      const copy = found[determinization].copy();
      if (dice) dealDice(copy.battle, ...dice);
      return copy;
    };
    return host(id, build, choices);
  });
}

/** @param {object} side @param {boolean} showHidden @returns {object} */
function requestOf({ activeRequest, active }, showHidden) {
  if (!showHidden || !activeRequest.active) return activeRequest;
  const request = { ...activeRequest, active: JSON.parse(JSON.stringify(activeRequest.active)) };
  request.active.forEach((entry, slot) => {
    if (active[slot].trapped) entry.trapped = true;
    const disabled = active[slot].moveSlots.filter((move) => move.disabled).map(({ id }) => id);
    // A locked move is played whatever disables it, and comes with no `disabled`.
    for (const move of entry.moves.filter((each) => "disabled" in each)) {
      move.disabled ||= disabled.includes(move.id);
    }
  });
  return request;
}

/**
 * @param {{determinizations: string[], seed: string, showHidden: boolean}} args
 * @returns {Array<{requests: object[]} | {error: string}>} Each side's request.
 */
function requestsIn({ determinizations, seed, showHidden }) {
  return determinizations.map((facts) => {
    try {
      const { sides } = originalOf(facts, seed).battle;
      return { requests: sides.map((side) => requestOf(side, showHidden)) };
    } catch (error) {
      return { error: error.message };
    }
  });
}

module.exports = { requestsIn, startTrials };
