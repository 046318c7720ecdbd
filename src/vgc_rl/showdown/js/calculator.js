// Exact damage and Speed. Showdown plays each attack, with the dice fixed.
"use strict";

const { PARTNER, faceOff } = require("./face-off");
const { formatOf } = require("./formats");
const { Dex, PRNG } = require("./sim");

/**
 * @typedef {import("./face-off").Combatant} Combatant
 * @typedef {{attacker: Combatant, defender: Combatant, move: string,
 *   field: import("./face-off").Field}} Attack
 * @typedef {{roll: (hit: number) => number, luck: number}} Dice A roll is from 0 to 15. `luck`,
 *   from 0 to below 1, decides the number of hits.
 * @typedef {{damage: number, hits: number, faints: boolean}} Result `damage` counts overkill.
 */

const ROLLS = 16;
const WORST = { roll: () => 0, luck: 0 };
const BEST = { roll: () => ROLLS - 1, luck: 0.999 };
const NOBODY = { set: PARTNER, stages: {}, effects: [], fainted: 0, tera: false };
const SET_FIELDS = { item: 2, moves: 4 };

/** @param {Combatant} combatant @param {"item" | "moves"} key @param {string} value */
function withField(combatant, key, value) {
  return { ...combatant, set: combatant.set.split("|").with(SET_FIELDS[key], value).join("|") };
}

/**
 * Replaces the battle's randomness: no move misses, and other effects happen only if certain.
 * @param {object} battle @param {Dice} dice @param {Result} result The running totals.
 */
function fixDice(battle, { roll, luck }, result) {
  battle.randomChance = (chances, of) => of === 100 || chances >= of;
  battle.sample = (options) => options[Math.floor(luck * options.length)];
  battle.random = (count) => (count === 100 ? 99 : Math.floor((0.999 - luck) * count));
  battle.randomizer = (damage) => Math.floor((damage * (85 + roll(result.hits))) / 100);
}

/**
 * Records the damage to the defender, and keeps it from fainting so that every hit lands.
 * @returns {Result} Updated as the attack is played.
 */
function watch(battle, defender) {
  const result = { damage: 0, hits: 0, faints: false };
  const { actions } = battle;
  const [getDamage, takeDamage] = [actions.getDamage, defender.damage];
  let latest = 0;
  actions.getDamage = (source, target, ...rest) => {
    const damage = getDamage.call(actions, source, target, ...rest);
    if (target === defender && damage) {
      latest = damage;
      result.hits++;
    }
    return damage;
  };
  defender.damage = (damage, source, effect) => {
    // A hit counts in full against a Focus Sash. One that a Disguise takes arrives as 0, and is
    // followed by the HP that breaking the Disguise costs.
    if (damage && effect?.effectType === "Move") result.damage += latest;
    if (effect?.effectType === "Pokemon") result.damage += damage;
    result.faints ||= damage >= defender.hp;
    return takeDamage.call(defender, Math.min(damage, defender.hp - 1), source, effect);
  };
  return result;
}

/**
 * Plays the attack. The attacker moves first, and the defender queues an attack (for Sucker Punch).
 * @param {string} format @param {Attack} attack @param {Dice} dice
 * @param {number} [withoutAbility] The side whose ability is taken away.
 * @returns {Result & {move: string, names: string[], stages: object[], maxHp: number,
 *   isSpread: boolean, charges: boolean}}
 */
function play(format, { attacker, defender, move, field }, dice, withoutAbility) {
  const splitsHits = Boolean(Dex.forFormat(formatOf(format)).moves.get(move).smartTarget);
  const { battle, pair } = faceOff(format, [withField(attacker, "moves", move), defender], {
    ...field,
    is_alone: field.is_alone || splitsHits,
  });
  if (withoutAbility !== undefined) pair[withoutAbility].ability = "noability";
  const names = pair.map((pokemon) => pokemon.species.name);
  const stages = pair.map((pokemon) => ({ ...pokemon.boosts }));
  const result = watch(battle, pair[1]);
  fixDice(battle, dice, result);
  const first = useMove(battle, pair, field);
  if (field.is_twice) {
    battle.clearActiveMove();
    battle.fieldEvent("Residual");
    battle.eachEvent("Update");
    if (!pair[0].fainted) useMove(battle, pair, field);
  }
  return { ...result, ...first, names, stages, maxHp: pair[1].maxhp };
}

/**
 * Uses the attacker's only move, which may have changed on entry, as Zacian's Iron Head does.
 * @param {object} battle @param {object[]} pair @param {import("./face-off").Field} field
 * @returns {{move: string, isSpread: boolean, charges: boolean}}
 */
function useMove(battle, pair, field) {
  const [action, reply] = [pair[0].moves[0], "quickattack"].map((moveid, n) =>
    battle.queue.resolveAction({ choice: "move", pokemon: pair[n], moveid, targetLoc: 1 }).at(-1),
  );
  battle.queue.push(reply);
  if (field.is_critical) action.move.willCrit = true;
  battle.actions.runMove(action.move, pair[0], 1);
  const charges = action.move.id in pair[0].volatiles && "twoturnmove" in pair[0].volatiles;
  if (charges) battle.actions.runMove(action.move, pair[0], 1);
  return { move: action.move.name, isSpread: Boolean(battle.activeMove?.spreadHit), charges };
}

/**
 * Every roll of the first two hits is tried. Later hits, and the number of hits, are sampled.
 * @param {string} format @param {Attack} attack @param {number} mostHits @returns {number}
 */
function knockOutChance(format, attack, mostHits) {
  const count = mostHits > 1 ? ROLLS * ROLLS : ROLLS;
  const prng = new PRNG("gen5,0000000000000001");
  const lucks = Array.from({ length: count }, (_, n) => (BEST.luck * (n + 0.5)) / count);
  prng.shuffle(lucks);
  const knockOuts = lucks.filter((luck, n) => {
    const roll = (hit) => [n % ROLLS, Math.floor(n / ROLLS)][hit] ?? prng.random(ROLLS);
    return play(format, attack, { roll, luck }).faints;
  });
  // The caller found a knock-out possible but not certain, so never return exactly 0 or 1.
  return Math.min(Math.max(knockOuts.length, 0.5), count - 0.5) / count;
}

/**
 * @param {string} format @param {Attack} attack @param {Result} best The result with `BEST` dice.
 * @returns {string[][]} By side, the names of the item and the ability if they change the result.
 */
function factorsOf(format, attack, best) {
  const differs = (other) => other.damage !== best.damage || other.faints !== best.faints;
  const { pair } = faceOff(format, [attack.attacker, attack.defender], attack.field);
  return ["attacker", "defender"].map((role, n) => {
    const item = pair[n].battle.dex.items.get(pair[n].set.item);
    const bare = { ...attack, [role]: withField(attack[role], "item", "") };
    const isOptional = item.exists && !pair[n].species.requiredItems?.includes(item.name);
    return [
      isOptional && differs(play(format, bare, BEST)) && item.name,
      differs(play(format, attack, BEST, n)) && pair[n].getAbility().name,
    ].filter(Boolean);
  });
}

/**
 * @param {{format: string, attacks: Attack[], detail: "ends" | "chance" | "all"}} args With
 *   `ends`, `ko_chance` is null unless it is 0 or 1. Only `all` fills in `factors`.
 * @returns {object[]}
 */
function calculateDamage({ format, attacks, detail }) {
  return attacks.map((attack) => {
    const [worst, best] = [WORST, BEST].map((dice) => play(format, attack, dice));
    let chance = worst.faints === best.faints ? Number(best.faints) : null;
    if (detail !== "ends") chance ??= knockOutChance(format, attack, best.hits);
    return {
      move: best.move,
      names: best.names,
      damage: [worst.damage, best.damage],
      hits: [worst.hits, best.hits],
      max_hp: best.maxHp,
      ko_chance: chance,
      stages: best.stages.map((all) => Object.fromEntries(Object.entries(all).filter(([, n]) => n))),
      is_spread: best.isSpread,
      charges: best.charges,
      factors: detail === "all" ? factorsOf(format, attack, best) : [[], []],
    };
  });
}

/**
 * @param {{format: string, pokemon: Array<[Combatant, import("./face-off").Field]>}} args
 * @returns {object[]} `by_ability` and `by_moves` list the weathers and terrains that each can set.
 */
function calculateSpeed({ format, pokemon }) {
  return pokemon.map(([combatant, field]) => {
    const { battle, pair, heldBack } = faceOff(format, [combatant, NOBODY], field);
    const [one] = pair;
    const moves = one.moves.map((id) => battle.dex.moves.get(id));
    const byMoves = moves.map((move) => battle.toID(move.weather ?? move.terrain));
    return {
      name: one.species.name,
      ability: one.getAbility().name,
      speed: one.getStat("spe"),
      stats: [one.maxhp, ...["atk", "def", "spa", "spd", "spe"].map((id) => one.storedStats[id])],
      on_entry: heldBack.stages,
      by_ability: heldBack.fields,
      by_moves: byMoves.filter(Boolean),
    };
  });
}

module.exports = { calculateDamage, calculateSpeed };
