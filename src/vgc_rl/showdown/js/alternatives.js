// Tries other choices for one side of a battle in play, and leaves the battle as it was.
"use strict";

const { battleById } = require("./battles");
const { guarded, playOn } = require("./lookahead");
const { PRNG } = require("./sim");
const { snapshot } = require("./snapshot");

const SLOTS = 4;

/**
 * @typedef {{id: number, viewer: number, ours: string[], theirs: ?string, seed: string}} Question
 */

/**
 * Each slot's moves draw on dice of their own. So if one move is changed, the rest still miss,
 * crit and roll as they did.
 * @param {object} battle @param {string} seed
 */
function dealDice(battle, seed) {
  const dealer = new PRNG(seed);
  const streams = Array.from({ length: SLOTS }, () => {
    return new PRNG(/** @type {*} */ ([0, 1, 2, 3].map(() => dealer.random(2 ** 16)))).rng;
  });
  const shared = dealer.rng;
  dealer.rng = {
    next() {
      const mover = battle.activePokemon;
      return (mover?.isActive ? streams[2 * mover.side.n + mover.position] : shared).next();
    },
  };
  battle.prng = dealer;
}

/** @param {Question} question @returns {import("./lookahead").Result[]} One for each of ours. */
function tryEach({ id, viewer, ours, theirs, seed }) {
  const battle = battleById(id);
  const putBack = snapshot(battle);
  return ours.map((choice) => {
    battle.send = () => {};
    dealDice(battle, seed);
    const choices = viewer ? [theirs, choice] : [choice, theirs];
    const result = guarded(() => playOn(battle, choices, viewer, true));
    putBack();
    return result;
  });
}

/** @param {{questions: Question[]}} args @returns {import("./lookahead").Result[][]} */
function tryAlternatives({ questions }) {
  return questions.map(tryEach);
}

module.exports = { tryAlternatives };
