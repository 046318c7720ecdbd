// Plays a battle again, and adds lines that say what each move really did. Only the checks use it.
"use strict";

const { answer, begin } = require("./battles");
const { PRNG } = require("./sim");

// Rerolling a turn means replaying the battle from its start, which is slow for a late turn.
const LAST_TURN_REROLLED = 12;

/**
 * The added lines are `action|SLOT`, `targets|SLOTS`, `dealt|SLOT|HP|crit`, `landed|SLOTS` and
 * `result|ok`. A move that another move or an ability calls adds none.
 * @param {object} battle @returns {object}
 */
function annotated(battle) {
  const { actions } = battle;
  const slots = (pokemon) => pokemon.map((each) => each.getSlot()).join(",");
  let depth = 0;
  const after = (object, name, note) => {
    const original = object[name];
    object[name] = (...args) => {
      const result = original.apply(object, args);
      if (depth === 2) note(result, ...args);
      return result;
    };
  };
  for (const name of ["runMove", "useMove"]) {
    const original = actions[name];
    actions[name] = (move, user, ...rest) => {
      if (name === "runMove" && !depth) battle.add("action", user.getSlot());
      depth++;
      const result = original.call(actions, move, user, ...rest);
      if (--depth === 1 && name === "useMove") battle.add("result", result ? "ok" : "");
      return result;
    };
  }
  for (const pokemon of battle.getAllPokemon()) {
    after(pokemon, "getMoveTargets", ({ targets }) => battle.add("targets", slots(targets)));
  }
  after(actions, "trySpreadMoveHit", (_, __, ___, move) => {
    battle.add("landed", slots(move.hitTargets ?? []));
  });
  after(actions, "getDamage", (damage, _, target, move) => {
    if (damage) battle.add("dealt", target.getSlot(), damage, target.getMoveHitData(move).crit);
  });
  return battle;
}

/** @param {string[]} log @returns {string[]} The lines, with both sides' exact HP. */
function exactLines(log) {
  const isSplit = (index) => log[index]?.startsWith("|split|");
  return log.filter((line, index) => line.length > 1 && !isSplit(index) && !isSplit(index - 2));
}

/**
 * @param {{start: object, answers: Array<Array<?string>>, seeds: string[]}} args Each early turn is
 *   also replayed once with each PRNG seed in `seeds`.
 * @returns {Array<[number, object[], string[]]>} A turn's number, the stats of the four on the
 *   field as it began, and its lines.
 */
function annotatedTurns({ start, answers, seeds }) {
  const turns = [];
  const battle = annotated(begin(start));
  let [turn, from, first, stats] = [0, 0, 0, []];
  answers.forEach((pair, index) => {
    answer(battle, pair);
    if (battle.turn === turn && !battle.ended) return;
    if (turn) {
      turns.push([turn, stats, exactLines(battle.log.slice(from))]);
      for (const seed of turn <= LAST_TURN_REROLLED ? seeds : []) {
        turns.push([turn, stats, withOtherDice(start, answers, first, seed)]);
      }
    }
    [turn, from, first] = [battle.turn, battle.log.length, index + 1];
    stats = battle.sides.flatMap((side) => side.active.map((each) => ({ ...each?.storedStats })));
  });
  return turns;
}

/** @returns {string[]} The lines of the turn that begins at answer number `first`. */
function withOtherDice(start, answers, first, seed) {
  const battle = annotated(begin(start));
  for (const pair of answers.slice(0, first)) answer(battle, pair);
  battle.prng.rng = new PRNG(seed).rng;
  const [turn, from] = [battle.turn, battle.log.length];
  for (let next = first; battle.log.length === from; next++) answer(battle, answers[next]);
  while (!battle.ended && battle.turn === turn) battle.makeChoices();
  return exactLines(battle.log.slice(from));
}

module.exports = { annotatedTurns };
